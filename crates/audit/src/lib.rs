//! The audits and gates of cargo-redden: verdicts in, findings out.
