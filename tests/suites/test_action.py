"""The scripts of the GitHub action and the GitLab recipe, on a small project and against a mock of each API."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

ACTION = Path(__file__).resolve().parents[2] / "action"
CODE = "adult() { [ \"$1\" -gt 17 ]; }\n"
TEST = '. ./code.sh\n[ -z "$REDDEN_TOKEN" ] && adult 30 && ! adult 3\n'


def script(name, *words, folder=None, **variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "CI_"))}
    path = f"{Path(os.environ['REDDEN']).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**kept, "PATH": path, "no_proxy": "127.0.0.1", **variables}
    command = [sys.executable, "-B", ACTION / name, *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def git(project, *words):
    identity = ["-c", "user.name=Example", "-c", "user.email=example@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=project.root, check=True, capture_output=True)


@pytest.fixture
def job(project):
    project.write("code.sh", CODE)
    project.write("test.sh", TEST)
    project.suite("shell", "code.sh", "bash test.sh")
    for words in [["init"], ["add", "-A"], ["commit", "-m", "first"], ["update-ref", "refs/remotes/origin/main", "HEAD"]]:
        git(project, *words)

    def run(code, state=project.scratch / "state", **variables):
        ran = script("job.py", "judge", state, folder=project.root, REDDEN_TOKEN="hidden", **variables)
        assert ran.returncode == code, ran.stderr + ran.stdout
        return (state / "out/summary.md").read_text()

    return run


def test_a_new_survivor_fails_each_night_and_a_red_suite_does_not_end_that(project, job):
    assert "today's survivors are the yardstick" in job(0)
    assert "No new survivors" in job(0, REDDEN_BUDGET="10m", REDDEN_ARGS="-j 1")
    project.write("code.sh", CODE + 'child() { [ "$1" -lt 12 ]; }\n')
    assert "new survivor" in job(2)
    project.write("test.sh", "false\n")
    assert "ended with exit code 4" in job(4)
    project.write("test.sh", TEST)
    assert "new survivor" in job(2)
    sarif = json.loads((project.scratch / "state/out/redden.sarif").read_text())
    assert len(sarif["runs"][0]["results"]) == 2


def test_each_folder_and_each_job_of_a_matrix_has_caches_of_its_own():
    def names(folder, name):
        return script("job.py", "names", folder, name).stdout

    assert names("app", "a") == names("./app/", "a")
    assert len({names("app", "a"), names("app", "b"), names(".", "a")}) == 3
    refused = script("job.py", "names", ".", "a", GITHUB_EVENT_NAME="pull_request_target")
    assert refused.returncode == 1 and "use the event pull_request" in refused.stderr


def test_a_request_is_verified_with_the_state_inside_the_project_or_outside(project, job):
    assert "redden verify: PASS" in job(0, project.root / ".redden", CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD")
    project.edit("code.sh", "17", "18")
    summary = project.scratch / "summary"
    text = job(3, GITHUB_BASE_REF="main", GITHUB_STEP_SUMMARY=str(summary), REDDEN_ARGS="--fail-on warn")
    assert "redden verify: WARN" in text and summary.read_text() == text


class Api(BaseHTTPRequestHandler):
    def answer(self):
        server, address = self.server, urlsplit(self.path)
        server.calls.append(f"{self.command} {address.path}")
        result = {}
        if self.command == "GET":
            page = int(parse_qs(address.query)["page"][0])
            result = [{"id": at, "body": body} for at, body in enumerate(server.comments)][100 * (page - 1) : 100 * page]
        else:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
            if self.headers["Authorization"] != "Bearer writer":
                return self.send_error(403)
            if self.command == "POST":
                server.comments.append(body)
            else:
                server.comments[int(address.path.rsplit("/", 1)[1])] = body
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    server = HTTPServer(("127.0.0.1", 0), Api)
    server.calls, server.comments = [], ["> <!-- redden app --> quoted"] * 150
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield server
    server.shutdown()
    thread.join()
    server.server_close()


@pytest.mark.parametrize(
    ("host", "writes"),
    [
        ("github", ["POST /repos/o/r/issues/7/comments", "PATCH /repos/o/r/issues/comments/150"]),
        ("gitlab", ["POST /projects/3/merge_requests/7/notes", "PUT /projects/3/merge_requests/7/notes/150"]),
    ],
)
def test_one_comment_is_kept_up_to_date_and_a_token_that_cannot_write_fails_no_job(api, tmp_path, host, writes):
    address, event, file = f"http://127.0.0.1:{api.server_port}", tmp_path / "event.json", tmp_path / "summary.md"
    event.write_text('{"pull_request": {"number": 7}}')
    variables = {
        "github": {"GITHUB_API_URL": address, "GITHUB_REPOSITORY": "o/r", "GITHUB_EVENT_PATH": str(event)},
        "gitlab": {"CI_API_V4_URL": address, "CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7"},
    }[host]

    def comment(text, token="writer"):
        file.write_text(text, encoding="utf-8")
        ran = script("comment.py", file, "app", REDDEN_TOKEN=token, **variables)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    for text in ["WARN\n", "WARN\n", "PASS é\n"]:
        comment(text)
    assert [call for call in api.calls if not call.startswith("GET")] == writes
    assert "the comment was not written: HTTP Error 403" in comment("BLOCK", "reader")
    assert api.comments[150:] == ["<!-- redden app -->\nPASS é"]
