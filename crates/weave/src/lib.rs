//! Puts many mutants into one source text, for cargo-redden.
