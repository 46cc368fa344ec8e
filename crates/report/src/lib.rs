//! Renders the reports of cargo-redden.
