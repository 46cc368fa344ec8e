//! What every format shows. The user's text stays text.

use crate::project::Project;

#[test]
fn code_that_got_no_mutant_is_counted_by_a_run_and_listed_by_a_report() {
    let project = Project::with_lib(
        "pub fn is_big(n: u8) -> bool { n > 7 }
         pub fn order(a: u8, b: u8) -> std::cmp::Ordering { a.cmp(&b) }
         #[test] fn t() { assert!(is_big(8) && !is_big(7)); }",
    );
    let said = project.redden("--mutators boundary").exits(0).said;
    let reason = "no selected mutator has an edit for it";
    assert!(said.contains("1 function got no mutant") && !said.contains(reason), "{said}");
    for format in ["terminal", "html", "markdown", "json"] {
        let text = project.redden(&format!("report --format {format}")).exits(0).stdout;
        assert!(text.contains(reason), "{format}");
    }
}

#[test]
fn hostile_text_stays_text() {
    let hostile = "</script><b>|`x`\n::error::\u{1b}[2J\u{7}]]>";
    let project = Project::with_lib(&format!(
        "pub fn f(text: &str) -> bool {{ text == \"{hostile}\" }}\npub fn g() -> u8 {{ 4 }}\n\
         #[test] fn t() {{ f(\"\"); assert!(g() == 4, \"{hostile}\"); }}"
    ));
    let mut outputs = vec![("run", project.redden("").exits(2).said)];
    let shown = project.redden(&format!("show {}", project.entry("4 with 5").mutant.id)).said;
    // The patch at its end has to hold the source's own lines.
    outputs.push(("show", shown.split("\n--- a/").next().unwrap().into()));
    for format in ["terminal", "short", "html", "markdown", "github", "sarif", "junit", "stryker"] {
        outputs
            .push((format, project.redden(&format!("report --format {format}")).exits(0).stdout));
    }
    for (format, text) in outputs {
        assert!(!text.contains(['\u{1b}', '\u{7}']), "{format}");
        let is_logged = ["run", "show", "terminal", "github"].contains(&format);
        assert!(
            !is_logged || !text.lines().any(|line| line.trim_start().starts_with("::error::")),
            "{format}"
        );
        assert!(!["html", "junit"].contains(&format) || !text.contains("</script><b>"), "{format}");
    }
}
