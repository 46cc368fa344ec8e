//! A reused verdict is the one that a fresh run would give.

use crate::project::{ADULT, Project, REDDEN, Ran};

/// The plain engine kills one edit of `LIMIT` and lets the other survive, and refuses one of `MOST`.
const CODE: &str = "const LIMIT: u32 = 5 + 5;\n\
    pub const MOST: [u8; 1] = [200 - 100];\n\
    pub fn over(n: u32) -> bool {\n    scale(n) > LIMIT\n}\n\
    fn scale(n: u32) -> u32 {\n    n * 2\n}\n\
    pub fn rest(n: u32) -> u32 {\n    n % 4\n}\n\
    #[test]\nfn overs() {\n    let n = std::fs::read_to_string(\"n.txt\").unwrap().parse().unwrap();\n    assert!(over(n));\n}\n\
    #[test]\nfn rests() {\n    assert_eq!(rest(7), 3);\n}\n";

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn after_any_edit_reused_verdicts_equal_fresh_ones() {
    let project = Project::with_lib(CODE);
    project.write("n.txt", "20");
    let in_a_body = "\"src/lib.rs\" changed, so mutants whose tests run the changed code";
    // Each edit, and what is said of it.
    let mut edits = [
        ("src/lib.rs", "    n * 2\n", "    let m = n;\n    m * 3\n", in_a_body),
        ("src/lib.rs", "assert_eq!(rest(7), 3);", "assert!(rest(7) < 9);", in_a_body),
        ("src/lib.rs", "= 5 + 5;", "= 5 + 6;", "since \"src/lib.rs\" changed where any test may"),
        ("src/lib.rs", "[200 - 100]", "[20 - 10]", "changed where any test may"),
        ("n.txt", "20", "6", "no verdict is reused, since \"n.txt\" changed"),
    ];
    fastrand::Rng::with_seed(5).shuffle(&mut edits);
    project.redden("").exits(2);
    assert_eq!(project.verdict("2:32: replace - with +"), "killed-by-compiler/const");
    project.redden("").exits(2);
    assert_eq!(project.report().reused, Some(project.report().summary.candidates));
    for (file, old, new, note) in edits {
        project.edit(file, old, new).redden("").exits(2).says(note);
        let reusing = project.report();
        project.redden("--fresh").exits(2);
        assert_eq!(reusing.mutants, project.report().mutants, "{new}");
        assert_eq!(reusing.reused > Some(0), note == in_a_body, "{new}");
    }
}

#[test]
fn a_log_of_redden_s_own_spoils_no_reuse_until_it_holds_something_else() {
    let lists_all = "#[test] fn lists() { std::fs::read_dir(\".\").unwrap().count(); }";
    let project = Project::with_lib(&format!("{ADULT}{lists_all}"));
    let reuses_all = || project.report().reused == Some(project.report().summary.candidates);
    project.redden("").exits(2);
    let log = |name| {
        std::fs::File::options().create(true).append(true).open(project.root.join(name)).unwrap()
    };
    for (out, error) in [("first.log", "errors.log"), ("both.log", "both.log")] {
        let status = project.command(REDDEN).stdout(log(out)).stderr(log(error)).status().unwrap();
        assert!(status.code() == Some(2) && reuses_all(), "{out}");
    }
    project.write("notes.md", "A test may read this.\n");
    let appended = project.command(REDDEN).stdout(log("notes.md")).output().unwrap();
    Ran::from(appended).exits(2).says("since \"notes.md\" changed");
    project.write("first.log", "now a fixture").redden("doctor").exits(0);
    project.redden("").exits(2).says("no verdict is reused, since \"first.log\" changed");
}

#[test]
fn what_the_compiler_refused_stands_until_a_signature_or_an_impl_changes() {
    let code = "pub struct Id(pub u8);\n#[cfg(all())]\npub const MOST: [u8; 1] = [200 - 100];\n\
        pub const WOVEN: [u8; 1] = [100 / 50];\n\
        pub fn id() -> Id {\n    Id(1)\n}\npub fn other() {\n    let _ = 1;\n}\n\
        #[test]\nfn ids() {\n    assert_eq!(id().0, 1);\n}\n";
    let project = Project::with_lib(code);
    let body = "replace id -> Id with Default::default()";
    let builds_again = |ran: Ran| {
        ["the compiler refused some mutants", "retry the first build with no mutant"]
            .map(|sign| ran.said.contains(sign))
    };
    let run = || builds_again(project.logged("--mutators classic --recheck 0").exits(2));
    assert_eq!(run(), [true, true]);
    project.edit("src/lib.rs", "let _ = 1;", "let _ = 2;").edit("src/lib.rs", "ids", "an_id");
    assert_eq!(run(), [false, false]);
    assert_eq!(project.verdict(body), "killed-by-compiler/type");
    assert_eq!(project.verdict("replace - with +"), "killed-by-compiler/const");
    let inside_a_body = "impl Default for Id { fn default() -> Self { Id(0) } }";
    project.edit("src/lib.rs", "let _ = 2;", inside_a_body);
    run();
    assert_eq!(project.verdict(body), "killed-by-test/assertion");
}

#[test]
fn a_hang_stands_until_its_killer_or_what_that_ran_changes() {
    let code = "pub fn count(n: u32) -> u32 {\n    let mut i = 0;\n    while i < n {\n        \
        i += 1;\n    }\n    i\n}\n#[test]\nfn a() {\n    assert_eq!(count(3), 3);\n}\n\
        #[test]\nfn b() {\n    assert_eq!(count(4), 4);\n}\n";
    let project = Project::with_lib(code);
    project.write("tests/namesake.rs", "#[test]\nfn a() {\n    assert!(1 < 2);\n}\n");
    let waits = |verdict| {
        let ran = project.logged("--recheck 0 -F with..=");
        assert_eq!(project.verdict("with *="), verdict);
        ["Exceeded(Steps)", "Exceeded(Endless)"].iter().any(|end| ran.said.contains(end))
    };
    assert!(waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(4), 4", "count(5), 5").edit(
        "tests/namesake.rs",
        "1 <",
        "0 <",
    );
    assert!(!waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(3), 3", "count(2), 2");
    assert!(waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(2), 2", "count(0), 0");
    project.edit("src/lib.rs", "count(5), 5", "count(0), 0");
    assert!(!waits("survived/unreached"));
}

#[test]
fn a_hang_stands_through_an_edit_of_code_that_its_killer_never_came_to() {
    let code = "pub fn count(n: u32) -> u32 {\n    let mut i = 0;\n    while i < n {\n        \
        i += 1;\n    }\n    i\n}\npub fn before() -> u32 {\n    3\n}\npub fn after() -> u32 {\n    1\n}\n\
        #[test]\nfn a() {\n    assert!(count(before()) < 9 * after());\n}\n";
    let project = Project::with_lib(code);
    let launches = |verdict| {
        let ran = project.logged("--recheck 0 -F \\+=.with.\\*=");
        assert_eq!(project.verdict("with *="), verdict);
        ran.said.contains("engine=woven}: launch")
    };
    assert!(launches("killed-by-test/hang"));
    project.edit("src/lib.rs", "    1\n", "    2\n");
    assert!(!launches("killed-by-test/hang"));
    project.edit("src/lib.rs", "    3\n", "    4\n");
    assert!(launches("killed-by-test/hang"));
}

#[test]
fn a_test_is_measured_again_only_if_it_has_entered_edited_code() {
    let code = "pub fn first(n: u32) -> bool {\n    n > 1\n}\n\
        pub fn over(n: u32) -> bool {\n    n > 10\n}\n\
        pub fn line() -> u32 {\n    line!()\n}\n\
        #[test]\nfn firsts() {\n    assert!(first(10));\n}\n\
        #[test]\nfn overs() {\n    assert!(over(12));\n}\n\
        #[test]\nfn lines() {\n    assert_eq!(line(), 8);\n}\n";
    let project = Project::with_lib(code);
    let audit = || project.logged("--recheck 0 --mutators boundary");
    audit().exits(2).says("recalled the baseline kept=0");
    let over = || project.entry("5:7: replace > with >=").judgement;
    let measured = over();
    // The function outgrows its slots, and no other moves.
    project.edit("src/lib.rs", "n > 1\n", "n > 1 && n < 20 && n < 30\n");
    audit().exits(2).says("recalled the baseline kept=2");
    assert_eq!(over(), measured);
    project.edit("src/lib.rs", "n < 30", "!over(n)");
    audit().exits(2).says("recalled the baseline kept=2");
    assert_eq!(over().verdict.words(), ("killed-by-test", "assertion"));
    // No piece that `lines` has entered is edited, and it is red.
    project.edit("src/lib.rs", "!over(n)", "\n!over(n)");
    audit().exits(4).says("`lines`");
}

#[test]
fn a_kill_does_not_outlast_a_new_test_that_leaves_state_for_its_killer() {
    let code = "use std::sync::atomic::{AtomicU32, Ordering};\n\
        static LAST: AtomicU32 = AtomicU32::new(0);\n\
        pub fn next_id() -> u32 {\n    LAST.fetch_add(1, Ordering::SeqCst) + 1\n}\n\
        #[test]\nfn a() {\n    let _ = 0;\n}\n#[test]\nfn b() {\n    assert!(next_id() > 0);\n}\n";
    let project = Project::with_lib(code);
    let audit = "--recheck 0 --mutators classic -- -- --test-threads=1";
    project.redden(audit);
    assert_eq!(project.verdict("+ with *"), "killed-by-test/assertion");
    project.edit("src/lib.rs", "let _ = 0;", "next_id();").redden(audit);
    assert!(project.verdict("+ with *").starts_with("survived"));
}

/// A shell suite whose test has this text.
fn shell_suite(test: &str) -> Project {
    let project = Project::empty();
    project.write("adult.sh", "is_adult() {\n    [ \"$1\" -gt 17 ]\n}\n").write("test.sh", test);
    let suite =
        "[[suite]]\nlanguage = 'shell'\nfiles = ['adult.sh']\ncommand = ['bash', 'test.sh']\n";
    project.write("redden.toml", &format!("mutators = ['boundary']\n{suite}"));
    project
}

#[test]
fn a_suite_that_has_turned_red_with_no_change_of_its_own_is_refused() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    let path = outside.path().display();
    let project = shell_suite(&format!(". ./adult.sh\n[ -e '{path}' ] && ! is_adult 17\n"));
    project.redden("").exits(0);
    drop(outside);
    project.redden("").exits(4);
}

#[test]
fn a_variable_of_a_ci_runner_counts_if_only_a_test_names_it() {
    let project =
        shell_suite(". ./adult.sh\nis_adult 30 && { [ -z \"$CI_FULL\" ] || ! is_adult 17; }\n");
    Ran::from(project.command(REDDEN).env("CI_FULL", "1").output().unwrap()).exits(0);
    project.redden("").exits(2).says("since the variable CI_FULL changed");
}

#[test]
fn a_file_counts_from_the_first_time_that_it_is_opened() {
    let test = ". ./adult.sh\nname=$(cat which)\n! is_adult \"$(cat \"$name.txt\")\"\n";
    let project = shell_suite(test);
    project.write("which", "a").write("a.txt", "17").write("b.txt", "17");
    project.redden("").exits(0);
    project.write("b.txt", "3").redden("").exits(0);
    assert_eq!(project.report().reused, Some(1));
    project.write("which", "b").redden("").exits(2);
    // Its first text comes back, and the verdict that rested on the second must not.
    project.write("b.txt", "17").redden("").exits(0);
}

#[test]
fn a_new_file_counts_only_if_something_has_looked_for_it() {
    let test = ". ./adult.sh\nage=$(cat age.txt ages/*.txt || true)\n! is_adult \"${age:-17}\"\n";
    for file in ["age.txt", "ages/child.txt"] {
        let project = shell_suite(test);
        project.write("ages/notes.md", "").redden("").exits(0);
        project.write("doc/logo.png", "3").redden("").exits(0);
        assert_eq!(project.report().reused, Some(1));
        project.write(file, "3").redden("").exits(2).says(&format!("since {file:?} changed"));
    }
}

#[test]
fn a_new_file_counts_if_a_test_would_make_it_or_only_a_mutant_looks_for_it() {
    let appends = ". ./adult.sh\necho 17 >> ages.log\n! is_adult \"$(head -1 ages.log)\"\n";
    let project = shell_suite(appends);
    project.redden("").exits(0);
    project.write("ages.log", "3\n").redden("").exits(2);

    let project = shell_suite(". ./adult.sh\ngreet 17\n");
    project.write("adult.sh", "greet() {\n    if [ \"$1\" -gt 17 ]; then cat hello.txt; fi\n}\n");
    project.redden("").exits(0);
    project.write("hello.txt", "Hello").redden("").exits(2);

    project.write("bye.txt", "Bye").redden("").exits(2);
    project.edit("adult.sh", "cat hello.txt", "[ -e bye.txt ]").redden("").exits(2);
    fs_err::remove_file(project.root.join("bye.txt")).unwrap();
    project.redden("").exits(0);
}

#[test]
fn a_new_file_that_a_later_test_finds_takes_its_verdicts_along_when_it_goes() {
    let project = shell_suite(". ./adult.sh\n! is_adult 3\n");
    project.redden("").exits(2);
    project.write("flags/strict.txt", "").redden("").exits(2);
    let test = ". ./adult.sh\nset -- flags/*.txt\n[ \"$1\" = 'flags/*.txt' ] || ! is_adult 17\n";
    project.write("test.sh", test).redden("").exits(0);
    fs_err::remove_file(project.root.join("flags/strict.txt")).unwrap();
    project.redden("").exits(2);
}

#[test]
fn a_file_that_is_only_measured_or_is_read_by_its_absolute_path_counts() {
    let by_size = shell_suite(". ./adult.sh\n! is_adult \"$(stat -c %s a?e)\"\n");
    by_size.write("age", &"1".repeat(17)).redden("").exits(0);
    by_size.write("age", "111").redden("").exits(2);

    let by_path = shell_suite(". ./adult.sh\n! is_adult \"$(cat \"$(cat place)\"/*.txt)\"\n");
    by_path.write("place", by_path.root.canonicalize().unwrap().to_str().unwrap());
    by_path.write("a.txt", "17").redden("").exits(0);
    by_path.write("a.txt", "3").redden("").exits(2);
}

#[test]
fn a_package_that_is_installed_again_discards_verdicts_only_if_it_differs() {
    let project =
        shell_suite(". ./adult.sh\n. node_modules/ages/index.sh\n! is_adult \"$CHILD\"\n");
    let audit = || Ran::from(project.command(REDDEN).env("CI", "true").output().unwrap());
    project.write("node_modules/ages/index.sh", "CHILD=17\n");
    audit().exits(0);
    project.write("node_modules/ages/index.sh", "CHILD=17\n");
    audit().exits(0);
    assert_eq!(project.report().reused, Some(1));
    project.write("node_modules/ages/index.sh", "CHILD=12\n");
    audit().exits(2).says("since an installed package");
}

/// The absolute path of a new file outside the project, which holds `3`.
fn outside_file(project: &Project) -> String {
    let file = project.scratch.path().join("fixtures/age").to_str().unwrap().to_owned();
    project.write(&file, "3");
    file
}

#[test]
fn a_path_outside_counts_by_its_content_and_from_when_it_appears() {
    let project = shell_suite("");
    let age = outside_file(&project);
    let test = format!(". ./adult.sh\n! is_adult \"$(cat '{age}.own' || cat '{age}')\"\n");
    project.write("test.sh", &test).redden("").exits(2);
    // A new machine has the same file with another date and inode.
    fs_err::remove_file(&age).unwrap();
    project.write(&age, "3").write("../unread", "").redden("").exits(2);
    assert_eq!(project.report().reused, Some(1));
    project.write(&age, "17").redden("").exits(0).says("fixtures/age\" changed");
    project.write(&format!("{age}.own"), "12").redden("").exits(2).says("age.own\" changed");
}

#[test]
fn a_program_that_comes_earlier_on_the_path_counts_also_unconfined() {
    let project = shell_suite(". ./adult.sh\n! is_adult \"$(expr 17)\"\n");
    let programs = project.scratch.path().join("bin");
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let audit = || {
        Ran::from(project.command(REDDEN).arg("--no-confine").env("PATH", &path).output().unwrap())
    };
    audit().exits(0);
    audit().exits(0);
    assert_eq!(project.report().reused, Some(1));
    project.write("../bin/expr", "#!/bin/sh\necho 3\n");
    assert!(project.command("chmod").args(["+x", "../bin/expr"]).status().unwrap().success());
    audit().exits(2).says("bin/expr\" changed");
}

#[test]
fn a_listed_folder_counts_unless_it_is_for_logs_or_on_a_search_to_the_root() {
    let project = shell_suite(
        ". ./adult.sh\nls ../logs .. /\necho > ../logs/new\nrm -f ../logs/first\n! is_adult \"$(ls ../ages | tail -n 1)\"\n",
    );
    project.write("../ages/12", "").write("../logs/first", "").redden("").exits(2);
    project.write("../logs/first", "More.").write("../logs/second", "");
    project.write("../neighbour", "").redden("").exits(2);
    assert_eq!(project.report().reused, Some(1));
    project.write("../ages/17", "").redden("").exits(0).says("ages\" changed");
}

#[test]
fn a_build_script_runs_again_after_a_file_that_it_has_read_outside_changes() {
    let code = ADULT.replace("is_adult(3)", "is_adult(env!(\"AGE\").parse().unwrap())");
    let project = Project::with_lib(&code);
    let age = outside_file(&project);
    let script = format!(
        "fn main() {{\n    let age = std::fs::read_to_string({age:?}).unwrap();\n    \
         println!(\"cargo:rustc-env=AGE={{age}}\");\n}}\n"
    );
    let audit = "--mutators boundary --recheck 0";
    project.write("build.rs", &script).write("CHANGELOG.md", "").redden(audit).exits(2);
    // Cargo measures every file of a package that has such a script, and that does not count.
    project.write("CHANGELOG.md", "News.\n").redden(audit).exits(2);
    assert_eq!(project.report().reused, Some(1));
    project.write(&age, "17").redden(audit).exits(0).says("fixtures/age\" changed");
}

#[test]
fn where_reads_cannot_be_seen_every_file_of_the_project_is_an_input() {
    let project = shell_suite(". ./adult.sh\n! is_adult 17\n");
    let audit = || {
        let mut command = project.command(REDDEN);
        Ran::from(command.arg("--no-confine").env("REDDEN_BACK_END", "portable").output().unwrap())
    };
    project.write("notes", "");
    audit().exits(0);
    audit().exits(0);
    assert_eq!(project.report().reused, Some(project.report().mutants.len()));
    project.write("notes", "News.\n");
    audit().exits(0).says("no verdict is reused, since \"notes\" changed");
}

#[test]
fn to_ask_whether_a_file_is_a_folder_is_not_to_measure_it() {
    let project =
        shell_suite(". ./adult.sh\n[ -e notes/pyvenv.cfg ] || [ -d notes ] || ! is_adult 17\n");
    project.write("notes", "").redden("").exits(0);
    project.write("notes", "News.\n").redden("").exits(0);
    assert_eq!(project.report().reused, Some(1));
}

/// Makes each edit in a seeded order, with a variable that one of them turns on. After each, the
/// verdicts must be those of `--fresh`, and must differ from those before it.
fn reuse_ends_at_fresh_verdicts(project: &Project, edits: &mut [(&str, &str, &str)]) {
    fastrand::Rng::with_seed(26).shuffle(edits);
    let verdicts = |arguments: &[&str], variable: &str| {
        let mut command = project.command(REDDEN);
        command.args(["--recheck", "0"]).args(arguments).env("THOROUGH_4", variable);
        assert!(matches!(command.output().unwrap().status.code(), Some(0 | 2)));
        Vec::from_iter(project.report().mutants.iter().map(|it| it.judgement.verdict.words()))
    };
    let mut variable = "";
    let mut before = verdicts(&[], variable);
    for &(file, old, new) in edits.iter() {
        if file.is_empty() {
            variable = new;
        } else {
            project.edit(file, old, new);
        }
        let reusing = verdicts(&[], variable);
        assert_eq!(reusing, verdicts(&["--fresh"], variable), "{file}: {new}");
        assert_ne!(reusing, before, "{file}: {new}");
        before = reusing;
    }
}

#[test]
fn in_a_suite_edits_of_every_kind_end_at_the_verdicts_of_a_fresh_run() {
    let project = Project::empty();
    let limit = |number| format!("def over{number}(n):\n    return n > 10\n");
    project
        .write("lib.py", &(String::from_iter((1..=6).map(limit)) + "def age():\n    return 3\n"));
    project.write(
        "test_lib.py",
        "import os, sys, unittest, lib\nsys.path.append('node_modules/ages')\nimport ages\n\
         class T(unittest.TestCase):\n\
         \x20   def test_1(self): self.assertFalse(lib.over1(lib.age()))\n\
         \x20   def test_2(self): self.assertFalse(lib.over2(2))\n\
         \x20   def test_3(self): self.assertFalse(lib.over3(int(open('n' + '.txt').read())))\n\
         \x20   def test_4(self): self.assertFalse(lib.over4(int(os.getenv(f'THOROUGH_{4}') or 3)))\n\
         \x20   def test_5(self): self.assertFalse(lib.over5(ages.CHILD))\n",
    );
    project.write("n.txt", "3").write("node_modules/ages/ages.py", "CHILD = 3\n");
    let outside = outside_file(&project);
    let test = format!(
        "    def test_6(self): self.assertFalse(lib.over6(int(open({outside:?}).read())))\n"
    );
    project.write("test_lib.py", &(project.read("test_lib.py") + &test));
    let suite = "language = 'python'\nfiles = ['lib.py']\ncommand = ['python3', '-m', 'unittest']";
    project.write("redden.toml", &format!("mutators = ['boundary']\n[[suite]]\n{suite}\n"));
    reuse_ends_at_fresh_verdicts(
        &project,
        &mut [
            ("lib.py", "return 3", "return 10"),
            ("test_lib.py", "over2(2)", "over2(10)"),
            ("n.txt", "3", "10"),
            ("", "", "10"),
            ("node_modules/ages/ages.py", "3", "10"),
            (&outside, "3", "10"),
        ],
    );
}

#[test]
fn in_rust_edits_of_every_kind_end_at_the_verdicts_of_a_fresh_run() {
    let limit = |number| format!("pub fn over{number}(n: u32) -> bool {{\n    n > 10\n}}\n");
    let rest = "pub fn age() -> u32 {\n    3\n}\n\
        pub trait Aged {\n    const AGE: u32;\n}\n\
        pub fn never_called() {\n    impl Aged for () {\n        const AGE: u32 = 6;\n    }\n}\n\
        #[test]\nfn t1() {\n    assert!(!over1(age()));\n}\n\
        #[test]\nfn t2() {\n    assert!(!over2(2));\n}\n\
        #[test]\nfn t3() {\n    let text = std::fs::read_to_string(format!(\"{}.txt\", 'n')).unwrap();\n    assert!(!over3(text.parse().unwrap()));\n}\n\
        #[test]\nfn t4() {\n    let text = std::env::var(format!(\"THOROUGH_{}\", 4)).unwrap();\n    assert!(!over4(text.parse().unwrap_or(3)));\n}\n\
        #[test]\nfn t5() {\n    assert!(!over5(ages::CHILD));\n}\n\
        #[test]\nfn t6() {\n    assert!(!over6(<()>::AGE));\n}\n";
    let project = Project::with_lib(&(String::from_iter((1..=7).map(limit)) + rest));
    let fixture = outside_file(&project);
    let test = format!(
        "#[test]\nfn t7() {{\n    let text = std::fs::read_to_string({fixture:?}).unwrap();\n    \
         assert!(!over7(text.parse().unwrap()));\n}}\n"
    );
    project.write("src/lib.rs", &(project.read("src/lib.rs") + &test));
    let outside = tempfile::tempdir().unwrap();
    let package = |file| outside.path().join(file).to_str().unwrap().to_owned();
    project.write(&package("Cargo.toml"), "[package]\nname = 'ages'\nedition = '2021'\n");
    project.write(&package("src/lib.rs"), "pub const CHILD: u32 = 3;\n");
    let dependency = format!("\n[dependencies]\nages = {{ path = '{}' }}\n", package(""));
    project.write("Cargo.toml", &(project.read("Cargo.toml") + &dependency));
    project.write("n.txt", "3").write("redden.toml", "mutators = ['boundary']\n");
    reuse_ends_at_fresh_verdicts(
        &project,
        &mut [
            ("src/lib.rs", "    3\n", "    10\n"),
            ("src/lib.rs", "over2(2)", "over2(10)"),
            ("src/lib.rs", "u32 = 6", "u32 = 10"),
            ("n.txt", "3", "10"),
            ("", "", "10"),
            (&package("src/lib.rs"), "= 3", "= 10"),
            (&fixture, "3", "10"),
        ],
    );
}

#[test]
fn a_build_script_runs_again_after_an_undeclared_file_of_the_project_comes_or_changes() {
    let code = ADULT.replace("is_adult(3)", "is_adult(env!(\"AGE\").parse().unwrap())");
    let project = Project::with_lib(&code);
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        let age = std::fs::read_to_string("age.txt").unwrap_or("3".into());
        println!("cargo:rustc-env=AGE={age}");
    }"#;
    let audit = "--mutators boundary --recheck 0";
    project.write("build.rs", script).redden(audit).exits(2);
    project.write("age.txt", "17").redden(audit).exits(0);
    project.write("age.txt", "4").redden(audit).exits(2);
}

#[test]
fn a_comment_between_items_keeps_verdicts_and_other_changes_still_tell_the_last_killer() {
    let project = Project::with_lib(&ADULT.replace("is_adult(3)", "is_adult(17)"));
    let audit = || project.logged("--mutators boundary --recheck 0").exits(0);
    audit().says("a red must come again");
    project.edit("src/lib.rs", "pub fn", "// Why.\npub fn");
    audit();
    assert_eq!(project.report().reused, Some(1));
    project.edit("src/lib.rs", "// Why.", "/// Why.");
    let said = audit().says("no verdict is reused").said;
    assert!(!said.contains("a red must come again"), "{said}");
}

#[test]
#[cfg(unix)]
fn a_build_sees_a_link_that_is_pointed_elsewhere_and_a_new_empty_folder() {
    let code = ADULT.replace("is_adult(3)", "is_adult(env!(\"AGE\").parse().unwrap())");
    let project = Project::with_lib(&code);
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        let age: usize = std::fs::read_to_string("ages/now").unwrap().parse().unwrap();
        println!("cargo:rustc-env=AGE={}", age - std::fs::read_dir("ages").unwrap().count());
    }"#;
    project.write("build.rs", script).write("ages/a", "6").write("ages/b", "20");
    let point_to = |name| {
        let link = project.root.join("ages/now");
        let _ = fs_err::remove_file(&link);
        std::os::unix::fs::symlink(name, link).unwrap();
    };
    let audit = || project.redden("--mutators boundary --recheck 0");
    point_to("a");
    audit().exits(2);
    point_to("b");
    audit().exits(0);
    fs_err::create_dir(project.root.join("ages/empty")).unwrap();
    audit().exits(2);
}
