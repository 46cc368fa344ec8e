import subprocess

import pytest

TOOLS = {
    "jest": ("node_modules/.bin/jest", "", "jest"),
    "node": ("node --test", 'const { test } = require("node:test");', "jest"),
    "vitest": ("node_modules/.bin/vitest run --globals", "", "booking"),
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


def test_vitest_is_not_misled_by_a_package_a_temporary_file_or_a_hook(project):
    command, _, packages = TOOLS["vitest"]
    project.suite("javascript", "lib.mjs", command)
    project.link_packages(packages)
    project.write("node_modules/plugins/package.json", '{"name": "plugins", "main": "index.js"}')
    project.write("node_modules/plugins/index.js", "module.exports = new Set()")
    project.write("lib.mjs", """
        import plugins from "plugins"
        import { writeFileSync } from "node:fs"
        export function install() { plugins.add(1) }
        export function save(path) { writeFileSync(path, "") }
        export function fill(list) { list.push(1) }
    """)
    project.write("lib.test.mjs", """
        import plugins from "plugins"
        import { existsSync } from "node:fs"
        import { tmpdir } from "node:os"
        import * as lib from "./lib.mjs"
        beforeAll(() => { const list = []; lib.fill(list); expect(list).toEqual([1]) })
        test("installs", () => { lib.install(); expect(plugins.size).toBe(1) })
        test("saves", () => { lib.save(tmpdir() + "/a"); expect(existsSync(tmpdir() + "/a")).toBe(true) })
    """)
    project.redden("--mutators delete-call --recheck 0", 0)
    assert project.verdict("in install") == "command killed-by-test/assertion"
    assert project.verdict("in save") == "woven killed-by-test/assertion"
    assert project.mutant("in fill")["engine"] == "command"


def test_a_test_that_is_only_to_do_kills_nothing(project):
    project.suite("javascript", "lib.js", "node --test")
    project.write("lib.js", "exports.next = (n) => n + 1")
    project.write("lib.test.js", """
        const [test, assert] = [require("node:test"), require("node:assert")]
        test("next", { todo: true }, () => assert.equal(require("./lib.js").next(1), 2))
    """)
    project.redden("--mutators operator --recheck 0", 2)
    assert project.verdict("+ with -") == "woven survived/reached"


@pytest.fixture
def booking(project):
    project.copy_example("typescript-booking")
    project.link_packages("booking")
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
