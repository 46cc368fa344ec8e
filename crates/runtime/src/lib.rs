//! The switches that cargo-redden links into the code under test.
