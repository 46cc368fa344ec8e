//! The user's text stays text in every format.

use crate::project::Project;

#[test]
fn hostile_text_stays_text() {
    let hostile = "</script><b>|`x`\n::error::\u{1b}[2J\u{7}]]>";
    let project = Project::with_lib(&format!(
        "pub fn f(text: &str) -> bool {{ text == \"{hostile}\" }}\npub fn g() -> u8 {{ 4 }}\n\
         #[test] fn t() {{ f(\"\"); assert!(g() == 4, \"{hostile}\"); }}"
    ));
    let mut outputs = vec![("run", project.redden("").exits(2).said)];
    outputs.push((
        "show",
        project.redden(&format!("show {}", project.entry("4 with 5").mutant.id)).said,
    ));
    for format in ["terminal", "html", "markdown", "github", "sarif", "junit", "stryker"] {
        outputs
            .push((format, project.redden(&format!("report --format {format}")).exits(0).stdout));
    }
    for (format, text) in outputs {
        assert!(!text.contains(['\u{1b}', '\u{7}']), "{format}");
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::error::")), "{format}");
        assert!(!["html", "junit"].contains(&format) || !text.contains("</script><b>"), "{format}");
    }
}
