"""Small projects, audited with their real test tools. `.ci/suites` installs those."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INSTALLED = ROOT / "target/ci"


class Project:
    def __init__(self, scratch):
        self.scratch, self.root = scratch, scratch / "mon projet é"
        self.root.mkdir()

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1))

    def suite(self, language, files, command):
        self.write("redden.toml", f"[[suite]]\n{language=}\nfiles = [{files!r}]\ncommand = {command.split()}\n")

    def link_packages(self, name):
        """The npm packages of `.ci/pins/NAME`."""
        (self.root / "node_modules").mkdir()
        for package in (INSTALLED / name / "node_modules").iterdir():
            if not package.name.startswith(".vite"):
                (self.root / "node_modules" / package.name).symlink_to(package)

    def copy_example(self, name):
        ignore = shutil.ignore_patterns("node_modules", "redden.out")
        shutil.copytree(ROOT / "examples" / name, self.root, ignore=ignore, dirs_exist_ok=True)

    def redden(self, words, code):
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.scratch / "cache")}
        command = [os.environ["REDDEN"], *words.split()]
        ran = subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True, check=False)
        assert ran.returncode == code, ran.stderr + ran.stdout
        return ran.stderr + ran.stdout

    def report(self):
        return json.loads((self.root / "redden.out/report.json").read_text())

    def mutant(self, text):
        [found] = [it for it in self.report()["mutants"] if text in it["name"]]
        return found

    def verdict(self, text):
        return "{engine} {verdict}/{cause}".format_map(self.mutant(text))

    def findings(self):
        return {(it["rule"], it["reference"]) for it in self.report()["findings"]}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: `.ci/slow` runs it, and `.ci/suites` does not")


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == "not slow":
        for test in terminalreporter.stats.get("deselected", []):
            if test.get_closest_marker("slow"):
                terminalreporter.write_line(f"{test.nodeid} was left out; .ci/slow runs it")
