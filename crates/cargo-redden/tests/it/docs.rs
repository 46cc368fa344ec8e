//! Generated pages are up to date. `UPDATE_DOCS=1 cargo test` writes them again.

use redden_model::Report;

use crate::project::repository;

fn is_current(file: &str, text: &str) {
    let path = repository().join("docs").join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs_err::write(&path, text).unwrap();
    }
    assert!(
        fs_err::read_to_string(path).unwrap() == text,
        "docs/{file} is stale; run `UPDATE_DOCS=1 cargo test`"
    );
}

#[test]
fn the_schema_is_current() {
    is_current("report.schema.json", &Report::json_schema());
}
