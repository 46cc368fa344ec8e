//! Woven suites that need only `python3`. `.ci/suites` tries pytest and the tools for JavaScript.

use std::process::Stdio;

use redden_model::{EngineKind, UntriedCause, Verdict};
use rustix::process::{Pid, Signal, kill_process};

use crate::project::{Project, REDDEN, Ran, wait_until};

const ONE_MORE: &str = "def a(n):\n    return n + 1\n";

#[test]
fn a_survivor_whose_last_run_is_interrupted_is_untried() {
    let project = with_lib(ONE_MORE);
    // Only the last word puts the plain edit in the file. The test then waits for the signal.
    project.write(
        "test_lib.py",
        r#"import os, time, unittest, lib
class T(unittest.TestCase):
    def test_a(self):
        if lib.a(1) != 2 and not hasattr(__import__("builtins"), "_redden_at"):
            open(os.environ["BEGUN"], "w").close()
            time.sleep(600)
"#,
    );
    let begun = project.scratch.path().join("signals/begun");
    project.write("../signals/.keep", "");
    project.write(
        "redden.toml",
        &format!("writable = ['../signals']\n{}", project.read("redden.toml")),
    );
    let mut command = project.command(REDDEN);
    command.env("BEGUN", &begun).args(["-F", "with -"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the last run has begun", || begun.exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(project.verdict("with -"), "untried/interrupted");
}

#[test]
fn woven_verdicts_are_those_of_the_command() {
    let project = with_lib(
        r#"import functools
SEATS = 2 + 3
@functools.cache
def price(): return 4 + 3
def drain(n):
    note = """a
  b"""
    while n: n -= 1
    return note
def spare(n):
    return n + 1
if __name__ == "__main__":
    print(spare(1 + 1))
def child(): return 8 + 1
"#,
    );
    project.write(
        "test_lib.py",
        r#"import subprocess, sys, unittest, lib
state = []
class T(unittest.TestCase):
    def test_a_fills_the_cache(self): state.append(lib.price())
    def test_b_reads_it(self): self.assertEqual(state, [7])
    def test_import(self): self.assertEqual(lib.SEATS, 5)
    def test_loop(self): self.assertEqual(lib.drain(3), "a\n  b")
    def test_process(self):
        subprocess.run([sys.executable, "-c", "import lib; assert lib.child() == 9"], env={}, check=True)
"#,
    );
    project.redden("--mutators operator --recheck 0").exits(2);
    assert_eq!(woven_verdict(&project, "2:11"), "killed-by-test/assertion");
    assert_eq!(killer(&project, "in price"), "test_lib.T.test_b_reads_it");
    assert_eq!(woven_verdict(&project, "in drain"), "killed-by-test/hang");
    assert_eq!(woven_verdict(&project, "in spare"), "survived/unreached");
    assert!(woven_verdict(&project, "in child").starts_with("killed-by-test"));
    let skipped = Verdict::untried(UntriedCause::Skipped, "main-block");
    assert_eq!(project.entry("13:19").judgement.verdict, skipped);
}

#[test]
fn no_run_finds_the_files_of_another_and_an_edit_may_bring_tests() {
    let project = with_lib("LEGACY = False\ndef save(path):\n    path.touch()\n");
    project.write(
        "test_a.py",
        "import pathlib, tempfile, unittest, lib
FILE = pathlib.Path(tempfile.mkdtemp(), 'a')
class T(unittest.TestCase):
    def test_a(self): self.assertEqual((lib.save(FILE), FILE.exists()), (None, True))
",
    );
    project.write(
        "test_b.py",
        "import unittest, lib
if lib.LEGACY:
    class T(unittest.TestCase):
        def test_b(self): self.fail()
",
    );
    project.redden("--mutators boolean,delete-call --recheck 0").exits(0);
    assert_eq!(woven_verdict(&project, "False"), "killed-by-test/assertion");
    assert_eq!(woven_verdict(&project, "touch"), "killed-by-test/assertion");
}

#[test]
fn a_temp_folder_that_the_tests_choose_is_not_cleaned() {
    let project = with_lib(ONE_MORE);
    let shared = project.scratch.path().join("shared");
    fs_err::create_dir(&shared).unwrap();
    let test = format!(
        "import tempfile, unittest, lib
tempfile.tempdir = {shared:?}
class T(unittest.TestCase):
    def test_a(self):
        if lib.a(1) != 2: tempfile.mkstemp()
"
    );
    project.write("test_a.py", &test);
    project.redden("--mutators operator --recheck 0 --no-confine").exits(2);
    assert_eq!(woven_verdict(&project, "+ with -"), "survived/reached");
    // One file is from the woven run, and one from the last run.
    assert_eq!(fs_err::read_dir(shared).unwrap().count(), 2);
}

#[test]
fn the_command_finds_what_weaving_hides_and_judges_it_once() {
    let project = with_lib(ONE_MORE);
    project.write(
        "test_a.py",
        "import unittest, lib
class T(unittest.TestCase):
    def test_a(self):
        lib.a(1)
        self.assertIn('+', open('lib.py').read())
",
    );
    let ran = project.logged("--mutators operator").exits(0);
    assert_eq!(project.verdict("+ with -"), "killed-by-test/assertion");
    assert_eq!(project.entry("+ with -").judgement.engine, Some(EngineKind::Command));
    assert_eq!(ran.said.matches("retry: a red must come again").count(), 1, "{}", ran.said);
}

#[test]
fn tests_see_the_user_s_hash_seed() {
    let project = with_lib(ONE_MORE);
    project.write(
        "test_a.py",
        "import os, unittest, lib
class T(unittest.TestCase):
    def test_a(self): self.assertEqual(lib.a(int(os.environ['PYTHONHASHSEED'])), 8)
",
    );
    let mut redden = project.command(REDDEN);
    redden.env("PYTHONHASHSEED", "7").args(["--mutators", "operator", "--recheck", "0"]);
    Ran::from(redden.output().unwrap()).exits(0);
}

#[test]
fn a_suite_that_is_red_when_woven_gets_its_command() {
    let project = with_lib(ONE_MORE);
    project.write(
        "test_a.py",
        "import unittest, lib
class T(unittest.TestCase):
    def test_a(self): self.assertEqual((lib.a(1), lib.a.__code__.co_names), (2, ()))
",
    );
    project.redden("--mutators operator").exits(0).says("test_a.py is green only unwoven");
    assert_eq!(killer(&project, "+ with -"), "test_a.T.test_a");
    let gate = project.redden("tests --mutators operator");
    gate.exits(1).says("`tests` needs to know which test reaches");
}

#[test]
fn init_finds_the_command_that_works_under_an_editable_install() {
    let project = Project::empty();
    project.write("src/pkg/__init__.py", "def double(n):\n    return n * 2\n");
    project.write(".devcontainer/setup.sh", "exit 0\n").write(
        "tests/test_pkg.py",
        "import unittest, pkg
class T(unittest.TestCase):
    def test_it(self): self.assertEqual(pkg.double(3), 6)
",
    );
    let venv = ["-m", "venv", "--without-pip", ".venv"];
    Ran::from(project.command("python3").args(venv).output().unwrap()).exits(0);
    let python = fs_err::read_dir(project.root.join(".venv/lib")).unwrap().next().unwrap().unwrap();
    let source = project.root.join("src");
    fs_err::write(python.path().join("site-packages/pkg.pth"), source.to_str().unwrap()).unwrap();

    project.redden("init").exits(0);
    assert!(project.read("redden.toml").contains(r#""unittest", "discover", "-s", "tests"]"#));
    project.redden("").exits(0);
}

/// This `lib.py`, in a suite that unittest runs.
fn with_lib(text: &str) -> Project {
    let project = Project::empty();
    let suite = "[[suite]]\nlanguage = 'python'\nfiles = ['lib.py']\n\
        command = ['python3', '-m', 'unittest']";
    project.write("redden.toml", suite).write("lib.py", text);
    project
}

#[track_caller]
fn woven_verdict(project: &Project, mutant: &str) -> String {
    assert_eq!(project.entry(mutant).judgement.engine, Some(EngineKind::Woven));
    project.verdict(mutant)
}

fn killer(project: &Project, mutant: &str) -> String {
    project.entry(mutant).judgement.verdict.kills()[0].test.as_str().to_owned()
}
