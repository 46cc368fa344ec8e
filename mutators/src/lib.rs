//! The mutator catalog of cargo-redden: text in, edits out.
