//! Other languages. These need only bash; `.ci/suites` runs the Python and TypeScript examples.

use crate::project::Project;

#[test]
fn a_shell_guard_is_audited_and_its_cases_are_told_apart() {
    let project = Project::example("shell-guard");
    // A manifest further up is another project's.
    project.write("../Cargo.toml", "[workspace]");
    project.redden("").exits(2).says("which test reaches a mutant is not available");
    assert_eq!(project.verdict("-gt with -ge"), "survived/reached");
    assert_eq!(
        project.entry("replace 1 with 0").judgement.verdict.kills()[0].test.as_str(),
        "a large file is refused"
    );
    project.redden("cases").exits(3);
    assert_eq!(
        project.findings(),
        ["case-rejected broken syntax", "case-wrong-reason existence guard"]
    );
    assert_eq!(project.verdict("size guard"), "killed-by-test/assertion");
}

#[test]
fn a_file_that_the_command_never_loads_is_not_judged() {
    let project = Project::example("shell-guard");
    project.write("spare.sh", "exit 0\n").edit("redden.toml", "\"check-size.sh\"", "\"*.sh\"");
    project.redden("-f spare.sh").exits(5).says("spare.sh is not under test");
    assert_eq!(project.verdict("0 with 1"), "untried/unsupported");
}

#[test]
fn a_missing_command_gets_one_clear_message() {
    let project = Project::example("shell-guard");
    project
        .edit("redden.toml", "\"bash\"", "\"no-such-shell\"")
        .redden("")
        .exits(1)
        .says("cannot start `no-such-shell`");
}

#[test]
fn init_proposes_a_suite_that_works() {
    let project = Project::example("shell-guard");
    fs_err::remove_file(project.root.join("redden.toml")).unwrap();
    project.write("examples/demo.sh", "exit 0\n").redden("init").exits(0);
    assert!(!project.read("redden.toml").contains("examples"));
    project.redden("").exits(2);
}

#[test]
fn a_file_that_no_test_loads_keeps_a_run_from_being_clean() {
    let project = tested_by("[ \"$(bash lib.sh)\" = 2 ]\n");
    project.redden("--mutators operator").exits(0);
    project.write("spare.sh", "echo $((1 + 1))\n");
    project.redden("--mutators operator").exits(5).says("spare.sh is not under test");
}

#[test]
fn a_file_that_is_not_utf_8_is_named_and_the_rest_is_audited() {
    let project = tested_by("[ \"$(bash lib.sh)\" = 2 ]\n");
    fs_err::write(project.root.join("old.sh"), b"echo Z\xfcrich\n").unwrap();
    project.redden("--mutators operator").exits(0).says("old.sh is left out: not UTF-8");
}

#[test]
fn a_compiler_in_the_test_command_is_no_test() {
    let script =
        "grep -q + lib.sh && bash lib.sh && exit\necho 'a(1,1): error TS2322: no'; exit 2\n";
    let project = tested_by(script);
    project.redden("--mutators operator");
    assert_eq!(project.verdict("+ with -"), "killed-by-compiler/type");
}

#[test]
fn an_acceptance_lapses_when_its_guard_in_a_suite_changes() {
    let project = tested_by("set -e; bash lib.sh; echo ok - runs\n");
    project.redden("--mutators operator").exits(2);
    let id = project.entry("+ with -").mutant.id;
    project.redden(&format!("accept {id} --reason why --kind equivalent --guard runs")).exits(0);
    project.edit("selftest.sh", "set -e;", "# A comment.\nset -e;");
    project.redden("--mutators operator").exits(0);
    project.edit("selftest.sh", "bash lib.sh;", "bash lib.sh > /dev/null;");
    project.redden("--mutators operator").says("its guard `runs` has changed");
}

#[test]
fn the_gates_that_need_reach_refuse_a_command_that_gives_none() {
    let project = Project::example("shell-guard");
    project.write("SPEC.md", "- REQ-01: a file is small.\n");
    for gate in ["tests", "spec SPEC.md"] {
        project.redden(gate).exits(1).says("needs to know which test reaches which code");
    }
}

#[test]
fn init_comments_out_a_suite_that_does_not_work() {
    let project = Project::empty();
    project.write("lib.sh", "echo 1\n").write("test.sh", "exit 3\n");
    project.redden("init").exits(0).says("the suite for shell is commented out");
    assert!(project.read("redden.toml").contains("# command = [\"bash\", \"test.sh\"]"));
}

#[test]
fn init_keeps_a_folder_whose_code_runs_only_on_import() {
    let project = Project::empty();
    project.write("app/fee.py", "def fee(n):\n    return n + 1\n");
    project.write("config/limits.py", "MOST = 2 + 3\n");
    project.write("tools/spare.py", "def spare(n):\n    return n + 1\n");
    let test = "import unittest\nfrom app.fee import fee\nfrom config.limits import MOST\n\
        class T(unittest.TestCase):\n    def test_fee(self): self.assertEqual(fee(MOST), 6)\n";
    project.write("test_fee.py", test);
    project.redden("init").exits(0).says("leaves out what no test runs: tools/**/*.py\n");
    assert!(project.read("redden.toml").contains("config/**/*.py"));
}

#[test]
fn a_lint_that_reports_its_rules_as_red_tests_kills_nothing() {
    let project = Project::empty();
    let suite = "[[suite]]\nlanguage = 'shell'\nfiles = ['lib.sh']\n\
        command = ['sh', '-c', 'sh style.sh && sh test.sh']";
    project.write("redden.toml", &format!("mutators = ['boundary']\n{suite}"));
    project.write("lib.sh", "is_adult() {\n    [ \"$1\" -gt 17 ]\n}\n");
    project.write("style.sh", "! grep -q -e -ge lib.sh || { echo 'not ok 1 no-ge'; exit 1; }\n");
    project.write("test.sh", ". ./lib.sh\nis_adult 30\n");
    project.redden("").exits(2);
    assert_eq!(project.verdict("with -ge"), "survived/reached");
}

/// A script that prints 2, and this test of it.
fn tested_by(script: &str) -> Project {
    let project = Project::empty();
    let suite =
        "[[suite]]\nlanguage = 'shell'\nfiles = ['*.sh']\ncommand = ['bash', 'selftest.sh']";
    project.write("redden.toml", suite).write("lib.sh", "echo $((1 + 1))\n");
    project.write("selftest.sh", script);
    project
}
