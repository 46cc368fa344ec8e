//! Pins every format of three stored reports: a run, a gate and a settled run.
//!
//! Each folder holds a `report.json`, and beside it a file for each other format.

use std::path::Path;

use expect_test::expect_file;
use redden_model::{Format, Report};
use redden_report::render;

fn assert_formats_of(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name);
    let stored = std::fs::read_to_string(folder.join("report.json")).unwrap();
    let report = Report::from_json(&stored).unwrap();
    for format in Format::ALL {
        let text = render(&report, format);
        let pinned = expect_file![folder.join(format!("{format}.txt"))];
        match format {
            Format::Json => assert_eq!(text, stored),
            Format::Html => pinned.assert_eq(&indented(data_of_page(&text))),
            Format::Sarif | Format::Stryker => pinned.assert_eq(&indented(&text)),
            Format::Terminal => pinned.assert_eq(&text.replace('\x1b', "␛")),
            Format::Short | Format::Badge | Format::Markdown | Format::Github | Format::Junit => {
                pinned.assert_eq(&text)
            }
        }
    }
}

/// The rest of the page is the same for every report, and is tested in a browser.
fn data_of_page(page: &str) -> &str {
    let (_, from_tag) = page.split_once("application/json").unwrap();
    let (_, from_data) = from_tag.split_once('>').unwrap();
    from_data.split_once("</script>").unwrap().0
}

/// One line of JSON cannot be read in a diff.
fn indented(json: &str) -> String {
    format!("{:#}\n", json.parse::<serde_json::Value>().unwrap())
}

#[test]
fn a_run() {
    assert_formats_of("run");
}

#[test]
fn a_gate() {
    assert_formats_of("gate");
}

#[test]
fn a_settled_run() {
    assert_formats_of("settled");
}
