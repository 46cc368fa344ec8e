import subprocess

import pytest

TOOLS = {
    "jest": ("node_modules/.bin/jest", "", "tests/suites"),
    "node": ("node --test", 'const { test } = require("node:test");', "tests/suites"),
    "vitest": ("node_modules/.bin/vitest run --globals", "", "examples/typescript-booking"),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_woven_verdicts_are_those_of_the_command(project, tool):
    command, head, packages = TOOLS[tool]
    project.suite("javascript", "lib.js", command)
    project.link_packages(packages)
    project.write("package.json", "{}")
    project.write("lib.js", """
        const seats = 2 + 3
        let kept
        exports.seats = () => seats
        exports.price = () => (kept ??= 4 + 3)
        exports.leak = (n) => { globalThis.count = (globalThis.count ?? 0) + n; return globalThis.count }
        exports.spare = (n) => n + 1
    """)
    project.write("lib.test.js", head + """
        const [assert, lib] = [require("node:assert"), require("./lib.js")];
        test("fills the cache", () => { lib.price() });
        test("reads it", () => assert.equal(lib.price(), 7));
        test("on import", () => assert.equal(lib.seats(), 5));
        test("leaks", () => assert.equal(lib.leak(0), 0));
    """)
    assert "all stand" in project.redden("--mutators operator", 2)
    assert project.verdict("1:17") == "woven killed-by-test/assertion"
    assert project.mutant("lib.js:4:")["killed_by"][0]["test"].endswith("reads it")
    assert project.verdict("5:68") == "woven survived/reached"
    assert project.verdict("lib.js:6:") == "woven survived/unreached"


@pytest.fixture
def booking(project):
    project.copy_example("typescript-booking")
    project.link_packages("examples/typescript-booking")
    return project


def test_tests_finds_a_test_that_cannot_fail_and_guards_that_mask_each_other(booking):
    booking.redden("tests --fail-on warn", 3)
    assert ("test-asserts-nothing", "src/show.test.ts::a refund frees its seats") in booking.findings()
    assert ("masked-guards", "refund") in booking.findings()


def test_spec_finds_an_id_that_is_cited_and_not_pinned(booking):
    booking.redden("spec SPEC.md --fail-on warn", 3)
    assert booking.findings() == {("id-unpinned", "REQ-01")}


def test_verify_names_the_tests_of_a_change_and_the_checker_refuses_its_share(booking):
    booking.write(".gitignore", "node_modules\n")
    for words in ["init -q", "add -A", "-c user.name=Example -c user.email=example@example.invalid commit -qm base"]:
        subprocess.run(["git", *words.split()], cwd=booking.root, check=True)
    booking.edit("src/show.ts", "show.capacity - show.taken", "show.capacity - show.taken + 1")
    said = booking.redden("verify --base HEAD", 3)
    assert "invariant-unpinned" in said and "a booking that does not fit is refused" in str(booking.report()["tables"])
    assert booking.verdict("empty the body in book") == "woven killed-by-compiler/type"
