//! Woven suites that need only `python3`. `.ci/suites` tries pytest, the tools for JavaScript, and
//! the projects that pytest and unittest share.

use crate::project::{Project, Ran};

#[test]
fn a_suite_that_is_red_when_woven_gets_its_command() {
    let project = with_lib("def a(n):\n    return n + 1\n");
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

fn killer(project: &Project, mutant: &str) -> String {
    project.entry(mutant).judgement.verdict.kills()[0].test.as_str().to_owned()
}
