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
    # A worker that has run before finds the plugin, and the command then overturns the survivor.
    assert project.verdict("in install").endswith(" killed-by-test/assertion")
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


# For each, the tool, and the first line of a file of tests. That finds a list that outlives a run in a warm process.
KEPT_LISTS = {
    "vitest-package": ("vitest", 'const list = require("kept")'),
    "vitest-prototype": ("vitest", "const list = (Object.getPrototypeOf(performance).kept ??= [])"),
    "jest-module-of-node": ("jest", 'const list = (require("node:os").kept ??= [])'),
    "node-package": ("node", 'const list = require("kept")'),
}


@pytest.mark.parametrize(
    "keeper", [it if it == "vitest-package" else pytest.param(it, marks=pytest.mark.slow) for it in KEPT_LISTS]
)
def test_what_an_earlier_run_has_left_kills_nothing(project, keeper):
    tool, finds_list = KEPT_LISTS[keeper]
    command, head, packages = TOOLS[tool]
    project.suite("javascript", "lib.js", command)
    project.link_packages(packages)
    project.write("package.json", "{}")
    project.write("node_modules/kept/index.js", "module.exports = []")
    project.write("lib.js", "exports.fill = (list) => {\n  list.splice(0)\n  list.push(1)\n}\n")
    project.write("lib.test.js", f"""
        {head}{finds_list}
        test("fills", () => {{ require("./lib.js").fill(list); require("node:assert").equal(list.length, 1) }})
    """)
    project.redden("-j 1 --mutators delete-call --recheck 0", 2)
    assert project.verdict("splice") == "woven survived/reached"
    assert project.verdict("push") == "woven killed-by-test/assertion"


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["jest", "vitest"])
def test_what_a_global_setup_holds_kills_nothing(project, tool):
    command, _, packages = TOOLS[tool]
    project.suite("javascript", "lib.js", command)
    project.link_packages(packages)
    project.write("package.json", '{"jest": {"globalSetup": "./setup.cjs"}}')
    project.write("vitest.config.mjs", 'export default { test: { globalSetup: "./setup.cjs" } }')
    project.write("setup.cjs", """
        const [fs, os] = [require("node:fs"), require("node:os")]
        module.exports = () => {
          process.env.LIST = `${fs.mkdtempSync(`${os.tmpdir()}/list`)}/file`
          fs.writeFileSync(process.env.LIST, "")
        }
    """)
    project.write("lib.js", """
        const fs = require("node:fs")
        exports.fill = (file) => {
          fs.truncateSync(file)
          fs.appendFileSync(file, "a")
        }
    """)
    project.write("lib.test.js", """
        test("fills", () => {
          require("./lib.js").fill(process.env.LIST)
          expect(require("node:fs").readFileSync(process.env.LIST, "utf8")).toBe("a")
        })
    """)
    project.redden("-j 1 --mutators delete-call --recheck 0", 2)
    assert project.verdict("truncateSync") == "woven survived/reached"


@pytest.mark.slow
def test_a_kill_is_red_after_the_files_that_share_its_worker(project):
    command, _, packages = TOOLS["vitest"]
    project.suite("javascript", "lib.js", f"{command} --no-isolate --no-file-parallelism")
    project.link_packages(packages)
    project.write("package.json", "{}")
    project.write("node_modules/kept/index.js", "module.exports = new Set()")
    project.write("lib.js", "exports.install = (plugins) => {\n  plugins.add(1)\n}\n")
    # vitest begins with the largest file.
    project.write("a.test.js", 'test("installs", () => { require("kept").add(1) })' + "\n" * 200)
    project.write("b.test.js", """
        const plugins = require("kept")
        afterAll(() => plugins.clear())
        test("has it", () => { require("./lib.js").install(plugins); expect(plugins.size).toBe(1) })
    """)
    project.redden("--mutators delete-call --recheck 0", 2)
    assert project.verdict("plugins.add") == "command survived/reached"


@pytest.mark.slow
def test_a_hang_comes_after_the_earlier_tests_of_its_file(project):
    command, _, packages = TOOLS["jest"]
    project.suite("javascript", "lib.js", command)
    project.link_packages(packages)
    project.write("package.json", "{}")
    project.write("lib.js", "exports.wait = (state) => {\n  state.open()\n  while (!state.isOpen) state.look()\n}\n")
    project.write("lib.test.js", """
        const state = { open() { this.isOpen = true }, look() {} }
        test("opens", () => state.open())
        test("is open", () => expect(state.isOpen).toBe(true))
        test("waits", () => require("./lib.js").wait(state))
    """)
    project.redden("--mutators delete-call -F open --recheck 0", 2)
    assert project.verdict("state.open") == "woven survived/reached"


@pytest.mark.slow
def test_a_linter_in_the_script_of_npm_kills_nothing(project):
    project.suite("javascript", "lib.js", "npm test -- lib.test.js")
    project.link_packages("booking")
    project.write("package.json", '{"scripts": {"lint": "oxlint -D no-unused-vars lib.js", "test": "npm run lint && node"}}')
    project.write("lib.js", "exports.add = (list, log) => {\n  log(1)\n  list.push(1)\n}\n")
    project.write("lib.test.js", 'const list = []; require("./lib.js").add(list, () => {}); process.exitCode = 1 - list.length')
    project.redden("--mutators delete-call", 2)
    assert project.verdict("log(1)") == "command survived/reached"
    assert project.verdict("push").startswith("command killed-by-test")


@pytest.mark.slow
@pytest.mark.parametrize("tool, engine", [("jest", "plain"), ("vitest", "woven")])
def test_a_setup_file_is_one_that_the_tool_has_resolved(project, tool, engine):
    command, _, packages = TOOLS[tool]
    project.suite("javascript", "src/*.js", command)
    project.link_packages(packages)
    project.write("package.json", "{}")
    settings = '{ setupFiles: ["boot"].map((name) => `./src/${name}.js`) }'
    project.write("jest.config.js", f"module.exports = {settings}")
    project.write("vitest.config.mjs", f"export default {{ test: {settings} }}")
    project.write("src/boot.js", "globalThis.two = 1 + 1")
    project.write("src/lib.js", "exports.next = (n) => n + 1")
    project.write("lib.test.js", 'test("next", () => expect(require("./src/lib.js").next(1)).toBe(two))')
    project.redden(f"--mutators operator --recheck 0 --engine {engine}", 0)
    assert project.mutant("boot.js")["message"] == "test-setup"
    assert project.mutant("lib.js")["verdict"] == "killed-by-test"


@pytest.mark.slow
def test_the_first_step_of_a_shell_is_woven_and_the_others_judge_its_survivors(project):
    command = ["sh", "-c", "STEP=1 node --test a.test.js && node --test b.test.js"]
    project.write("redden.toml", f'[[suite]]\nlanguage = "javascript"\nfiles = ["lib.js"]\n{command=}\n')
    project.write("lib.js", "".join(f"exports.{name} = (n) => n + 1\n" for name in "abcd"))
    head = 'const [test, assert, lib] = ["node:test", "node:assert", "./lib.js"].map(require)\n'
    project.write("a.test.js", head + 'test("a", () => { lib.b(1); assert.equal(lib.a(+process.env.STEP), 2) })')
    project.write("b.test.js", head + 'test("b", () => { lib.d(1); assert.equal(lib.b(1) + lib.c(1), 4) })')
    project.redden("--mutators operator --recheck 0", 2)
    assert project.verdict("lib.js:1:") == "woven killed-by-test/assertion"
    assert project.verdict("lib.js:2:") == project.verdict("lib.js:3:") == "command killed-by-test/assertion"
    assert project.verdict("lib.js:4:") == "command survived/reached"
