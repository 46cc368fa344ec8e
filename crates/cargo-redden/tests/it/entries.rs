//! Survivors are listed as one entry for each missing test, with the way in.

use crate::project::Project;

fn titles(project: &Project, args: &str) -> Vec<String> {
    let text = project.redden(&format!("report {args}")).exits(0).stdout;
    let titles = text.lines().filter(|it| it.starts_with("survived["));
    titles.map(|it| it.split_once("]: ").unwrap().1.into()).collect()
}

#[test]
fn a_guard_is_one_entry_with_what_is_behind_it_and_advice_names_the_way_in() {
    let project = Project::with_lib(
        "pub struct Till { is_loud: bool }
         impl Till {
             pub fn loud(mut self, is_loud: bool) -> Self { self.is_loud = is_loud; self }
             pub fn total(&self, n: u32) -> u32 { self.net(n) }
             fn net(&self, n: u32) -> u32 {
                 if self.is_loud { return shout(n) + 1; }
                 n
             }
         }
         fn shout(n: u32) -> u32 { n * 3 }
         fn forgotten() -> u32 { 4 + 5 }
         impl Drop for Till { fn drop(&mut self) { self.is_loud = false; } }
         #[test] fn quiet() { assert_eq!(Till { is_loud: true }.loud(false).total(5), 5); }",
    );
    project
        .redden("")
        .exits(2)
        .says("Add a case in which `self.is_loud` is true (line 6)")
        .says("The way in is `Till::total`; what leads there is set by `Till::loud`.")
        .says("No code names `forgotten`. Can it be deleted?")
        .says("The way in is to drop a `Till`.");
    let titles = titles(&project, "");
    assert!(
        titles[0].starts_with("no test in which `self.is_loud` is true, in `Till::net`"),
        "{titles:#?}"
    );
    assert_eq!(titles.len(), 3, "{titles:#?}");
    let id = project.entry("delete guard").mutant.id;
    project
        .redden(&format!("show {id}"))
        .says("In the same entry")
        .says("replace * with + in shout");
}

#[test]
fn advice_asks_only_for_what_is_missing() {
    let project = Project::with_lib(
        "/// ```\n/// tiny::is_big(3);\n/// ```\npub fn is_big(n: u8) -> bool { n > 3 }\n\
         pub fn is_quiet() -> bool { std::env::var_os(\"TINY_QUIET\").is_some() }\n\
         #[test]\nfn weighs() { assert!(is_big(9) && !is_big(0) && !is_quiet()); }\n",
    );
    project.redden("").exits(2);
    let shown = |name| project.redden(&format!("show {}", project.entry(name).mutant.id)).said;
    let tie = shown("> with >=");
    assert!(tie.contains("Reached by `weighs` and `src/lib.rs - is_big (line 1)`"), "{tie}");
    assert!(tie.contains("Check a result") && !tie.contains("both sides are equal"), "{tie}");
    assert!(!tie.contains("neighbour"), "`weighs` kills all that is killed: {tie}");
    assert!(shown("TINY_QUIET").contains("it takes a new input"));
}

#[test]
fn a_report_prints_ten_entries_unless_it_is_told_otherwise() {
    let functions = |letters: &str| {
        String::from_iter(letters.chars().map(|it| format!("pub fn {it}() -> bool {{ true }}\n")))
    };
    let project =
        Project::with_lib(&format!("pub mod far;\n{}#[test] fn t() {{}}", functions("abcdefghi")));
    project
        .write("src/far.rs", &functions("xyz"))
        .redden("")
        .exits(2)
        .says("2 more survivors in 2 entries");
    let counts = ["", "--top 3", "--top all", "--top 99", "-f far.rs", "-f src/far.rs --top 2"];
    assert_eq!(counts.map(|it| titles(&project, it).len()), [10, 3, 12, 12, 3, 2]);
    let markdown = project.redden("report --format markdown -f far.rs").stdout;
    assert_eq!(markdown.matches("```diff").count(), 3);
    project.redden("report -f near.rs").exits(1).says("--file `near.rs` matches no audited file");
    project.redden("report --top 0").exits(1).says("give a number from 1, or `all`");
    project
        .redden("report --format sarif --top 1")
        .exits(1)
        .says("the format sarif holds every mutant");
}
