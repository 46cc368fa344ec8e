"""What no editor can be made to send or to show."""

import fcntl
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ADULT, CHECKOUT, KILLER, wait_until
from lsp_client import Editor


@pytest.fixture
def start(root, environment):
    editors = []

    def start(folder=root):
        editors.append(Editor(["cargo-redden", "lsp"], folder, environment))
        editors[-1].wait_until_idle()
        return editors[-1]

    yield start
    for editor in editors:
        editor.close()


def processes_in(folder):
    def is_there(process):
        try:
            return str(folder) in str((process / "cwd").readlink())
        except OSError:
            return False

    return [int(it.name) for it in Path("/proc").iterdir() if it.name.isdigit() and is_there(it)]


def test_nothing_is_built_before_the_first_save(start, root, environment):
    assert start().status == "nothing is judged yet"
    assert not (root / "redden.out").exists()
    assert not list(Path(environment["XDG_CACHE_HOME"]).glob("**/target"))


def test_a_malformed_request_gets_an_error_and_the_server_goes_on(start):
    editor = start()
    for body in [b"{not json", b"\xff\xfe", b"{}"]:
        editor.send_bytes(body)
        assert editor.wait_for(lambda it: "error" in it)["error"]["code"] == -32700
    editor.process.stdin.write(b'Content-Length: 3\r\n\r\n{"cut": "short"}')
    assert editor.request(7, {})["error"]["message"] == "it names no method"
    assert "missing field `textDocument`" in editor.request("textDocument/hover", {})["error"]["message"]
    assert editor.request("no/such", {})["error"]["message"] == "redden has no method `no/such`"
    refusal = editor.request("workspace/executeCommand", {"command": "redden.replay"})
    assert "give a mutant's id" in refusal["error"]["message"]
    editor.notify("textDocument/didChange", {"textDocument": 7})
    assert editor.request("shutdown", None)["result"] is None
    editor.notify("exit", None)
    assert editor.process.wait(60) == 0


def test_a_project_that_is_red_or_half_typed_is_a_status_and_keeps_its_hints(start, root):
    editor = start()
    editor.save_and_wait("src/lib.rs", ADULT)
    for text, status in [
        (ADULT.replace("(30)", "(1)"), "before any mutant"),
        (ADULT.replace("> 17", "> nothing"), "does not build"),
    ]:
        editor.save("src/lib.rs", text)
        editor.wait_until_judging()
        editor.wait_for(
            lambda it: pytest.fail(str(it)) if "showMessage" in it["method"] else editor.status != "judging"
        )
        assert status in editor.status
    editor.save_and_wait("src/lib.rs", ADULT)
    editor.save_and_wait("src/lib.rs", ADULT + "fn (")
    [hint] = editor.diagnostics[(root / "src/lib.rs").as_uri()]
    assert hint["message"].startswith("Stale")
    assert editor.status == "1 survivor among 1 mutant, 1 stale; src/lib.rs cannot be read"


def test_it_runs_at_low_priority_beside_a_locked_target_folder(start, root):
    (root / "target/debug").mkdir(parents=True)
    priority = '#[test]\nfn nice() {\n    assert_ne!(std::process::Command::new("nice").output().unwrap().stdout, b"0\\n");\n}\n'
    with open(root / "target/debug/.cargo-lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        editor = start()
        editor.save_and_wait("src/lib.rs", ADULT + priority)
    assert editor.status == "1 survivor among 1 mutant"


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_editor(start, tmp_path, ending):
    editor = start()
    editor.save("src/lib.rs", ADULT + "#[test]\nfn sleeps() {\n    std::thread::park();\n}\n")
    wait_until(lambda: is_running_a_test(tmp_path))
    if ending:
        editor.process.send_signal(ending)
        editor.process.wait(60)
    else:
        assert editor.close() == 0
    wait_until(lambda: not processes_in(tmp_path))


def is_running_a_test(folder):
    try:
        return any("/deps/tiny-" in str(Path(f"/proc/{it}/exe").readlink()) for it in processes_in(folder))
    except OSError:
        return False


def test_an_editor_with_no_prompt_is_offered_reasons(start, root):
    editor = start()
    editor.save_and_wait("src/lib.rs", ADULT)
    [hint] = editor.diagnostics[(root / "src/lib.rs").as_uri()]
    editor.send(
        id=99, method="workspace/executeCommand", params={"command": "redden.accept", "arguments": [hint["code"]]}
    )
    question = editor.wait_for(lambda it: it.get("method") == "window/showMessageRequest")
    reason = question["params"]["actions"][1]
    editor.send(id=question["id"], result=reason)
    editor.wait_for(lambda it: it.get("method") == "window/showMessage")
    assert reason["title"] in (root / "redden-accepted.toml").read_text()


def test_a_save_leaves_the_last_report_as_it_is(start, root):
    editor = start()
    editor.save_and_wait("src/lib.rs", ADULT)
    report = (root / "redden.out/report.json").read_text()
    editor.save_and_wait("src/lib.rs", ADULT + KILLER)
    assert editor.status == "0 survivors among 1 mutant"
    assert (root / "redden.out/report.json").read_text() == report


def test_a_suite_of_another_language_gets_hints_and_counts(start, tmp_path, environment):
    folder = shutil.copytree(
        CHECKOUT / "examples/python-fares", tmp_path / "fares", ignore=shutil.ignore_patterns("redden.out")
    )
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    editor = start(folder)
    file = max((folder / "fares").glob("*.py"), key=lambda it: it.stat().st_size)
    editor.save_and_wait(f"fares/{file.name}", file.read_text())
    [hint, *_] = [it for it in editor.diagnostics[file.as_uri()] if it["relatedInformation"]]
    place = hint["relatedInformation"][0]["location"]
    test_file = folder / place["uri"].split("/fares/")[-1]
    assert test_file.read_text().splitlines()[place["range"]["start"]["line"]].startswith("def test_")
    assert all(
        file.read_text().splitlines()[line].lstrip().startswith(("def ", "@"))
        for line in editor.lenses(f"fares/{file.name}")
    )


def test_watch_tells_what_each_save_has_changed(root, environment):
    watch = subprocess.Popen(
        ["cargo-redden", "watch"],
        cwd=root,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    def said_until_it_waits():
        lines = []
        while "Waiting" not in (line := watch.stdout.readline()):
            assert line, lines
            lines.append(line)
        return "".join(lines) + line

    try:
        assert "nothing is judged yet" in said_until_it_waits()
        (root / "src/lib.rs").write_text(ADULT)
        said = said_until_it_waits()
        assert "\nsrc/lib.rs:2:18: replace > with >= in is_adult." in said
        assert "Since the last save: 1 new survivor, 0 killed or gone." in said
        (root / "tests").mkdir()
        (root / "tests/new.rs").write_text("use tiny::is_adult;\n" + KILLER)
        said = said_until_it_waits()
        assert "killed-by-test src/lib.rs:2:18" in said and "0 new survivors, 1 killed or gone." in said
        (root / "tests/new.rs").write_text("fn main() { nothing }")
        assert "does not build" in said_until_it_waits()
    finally:
        watch.send_signal(signal.SIGINT)
    assert watch.wait(60) == 130


def test_a_log_of_watch_in_the_project_is_no_save(root, environment):
    log = root / "watch.log"
    with open(log, "w") as file:
        watch = subprocess.Popen(["cargo-redden", "watch"], cwd=root, env=environment, stdout=file, stderr=file)
    try:
        wait_until(lambda: "Waiting" in log.read_text())
        (root / "src/lib.rs").write_text(ADULT)
        wait_until(lambda: log.read_text().count("Waiting") > 1)
        time.sleep(2)
        assert log.read_text().count("Since the last save") == 1
    finally:
        watch.terminate()
        watch.wait(60)


def test_the_short_format_has_a_line_for_each_entry_and_nothing_else(root, environment):
    for words, code in [([], 2), (["report"], 0)]:
        command = ["cargo-redden", *words, "--format", "short"]
        ran = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=False)
        [line] = ran.stdout.splitlines()
        assert line.startswith("src/lib.rs:2:18: replace > with >= in is_adult. Add a case") and ran.returncode == code
