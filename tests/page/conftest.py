"""Reports of examples/queue, as they are and changed, and a browser at the widths of a phone and a desktop."""

import copy
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUEUE = Path(__file__).resolve().parents[2] / "examples/queue"
SIZES = {"phone": {"width": 390, "height": 720}, "desktop": {"width": 1200, "height": 680}}


class Report:
    def __init__(self, folder):
        self.json = json.loads((folder / "report.json").read_text())
        self.address = (folder / "index.html").as_uri()

    def having(self, **fields):
        return [it for it in self.json["mutants"] if all(it.get(key) == value for key, value in fields.items())]


def audit(folder, command, code):
    assert subprocess.run([os.environ["REDDEN"], command, "-d", QUEUE, "-o", folder], check=False).returncode == code
    return Report(folder)


def render(folder, report):
    counts = {word: sum(it["verdict"] == word for it in report["mutants"]) for word in report["summary"]}
    judged = counts["killed-by-test"] + counts["survived"]
    score = counts["killed-by-test"] / judged if judged else None
    report["summary"] = counts | {"candidates": len(report["mutants"]), "score": score}
    (folder / "report.json").write_text(json.dumps(report))
    page = subprocess.check_output([os.environ["REDDEN"], "report", "--format", "html", "-o", folder])
    (folder / "index.html").write_bytes(page)
    return Report(folder)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("run"), "run", 2)


@pytest.fixture(scope="session")
def gate(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("gate"), "tests", 3)


@pytest.fixture(scope="session")
def empty(run, tmp_path_factory):
    nothing = {"mutants": [], "tests": [], "tables": [], "notes": [], "sources": {}}
    return render(tmp_path_factory.mktemp("empty"), run.json | nothing)


@pytest.fixture(scope="session")
def large(run, tmp_path_factory):
    """Two hundred copies of each file."""
    copies = range(200)
    mutants = [
        it | {"id": f"{number:04x}{it['id'][4:]}", "file": f"copy{number:03}/{it['file']}"}
        for number in copies
        for it in run.json["mutants"]
    ]
    sources = {f"copy{number:03}/{path}": text for number in copies for path, text in run.json["sources"].items()}
    return render(tmp_path_factory.mktemp("large"), run.json | {"mutants": mutants, "sources": sources})


@pytest.fixture(scope="session")
def mixed(run, tmp_path_factory):
    """Its first five survivors are accepted, old, inconclusive, witnessed and of the same code."""
    report = copy.deepcopy(run.json)
    accepted, old, flaky, witnessed, same = [it for it in report["mutants"] if it["verdict"] == "survived"][:5]
    accepted["accepted"] = {"kind": "known-gap", "reason": "<b>not now</b>"}
    old["old"] = True
    flaky.update(verdict="inconclusive", cause="flaky", message="red once in five")
    columns = ["id", "outcome", "test", "code", "original", "mutant", "reason"]
    rows = [
        [witnessed["id"], "witness", "tests/witnesses.rs::ties", "tie(1)", "1", "2", ""],
        [same["id"], "same-code", "", "", "", "", "this target"],
    ]
    report["tables"].append({"title": "Settled survivors", "columns": columns, "rows": rows})
    report["ratchet"] = {"fixed": {}}
    made = render(tmp_path_factory.mktemp("mixed"), report)
    made.ids = [it["id"] for it in (accepted, old, flaky, witnessed, same)]
    return made


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(params=SIZES)
def page(request, browser):
    context = browser.new_context(viewport=SIZES[request.param], permissions=["clipboard-read", "clipboard-write"])
    page, errors = context.new_page(), []
    page.set_default_timeout(10_000)
    page.on("console", lambda said: errors.append(said.text))
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page is wider than the window"
    context.close()
    assert not errors
