"""The job of GitHub's action and of GitLab's recipe: `verify` for a pull request, and otherwise an audit.

job.py judge STATE         runs it, and exits with redden's code. CI keeps the folder STATE from night to night.
job.py names FOLDER NAME   prints the digests by which caches are named.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# No build or test may see the token, and a changed variable would end the reuse of verdicts.
OWN_VARIABLES = ["REDDEN_ARGS", "REDDEN_BUDGET", "REDDEN_TOKEN"]
FIRST_NIGHT = "There is no earlier audit in the cache, so today's survivors are the yardstick, and fail no job."


class Job:
    def __init__(self, state: Path) -> None:
        self.out = state / "out"
        self.yardstick = self.out / "yardstick.json"
        self.flags = shlex.split(os.environ.get("REDDEN_ARGS", ""))
        self.environment = {name: value for name, value in os.environ.items() if name not in OWN_VARIABLES}
        self.environment["XDG_CACHE_HOME"] = str(state / "cache")
        self.out.mkdir(parents=True, exist_ok=True)
        # GitLab can keep only a folder of the project, and this one must be neither a change nor an input.
        (state / ".gitignore").write_text("*\n")
        (state / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
        # A job that ends early must not publish the results of the last night as its own.
        for name in ["report.json", "index.html", "summary.md", "redden.sarif", "redden.xml", "badge.svg"]:
            (self.out / name).unlink(missing_ok=True)

    def redden(self, *words: str) -> int:
        # The user's flags come last, since they may end in `--` and arguments for the tests.
        command = ["cargo-redden", *words, "-o", str(self.out), *self.flags]
        return subprocess.run(command, env=self.environment, check=False).returncode

    def report(self, *words: str) -> str:
        command = ["cargo-redden", "report", "-o", str(self.out), *words]
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    def has_report(self) -> bool:
        return (self.out / "report.json").exists()

    def write(self, name: str, text: str) -> None:
        (self.out / name).write_text(text, encoding="utf-8")

    def summarize(self, text: str) -> None:
        self.write("summary.md", text)
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary, "a", encoding="utf-8") as file:
                file.write(text)

    def fail(self, status: int) -> int:
        self.summarize(f"## redden ended with exit code {status}\n\nIt wrote no report. The job's log has the cause.\n")
        return status

    def verify(self, base: str) -> int:
        status = self.redden("verify", f"--base={base}")
        if not self.has_report():
            return self.fail(status)
        self.summarize(self.report("--format=markdown"))
        self.write("redden.xml", self.report("--format=junit"))
        if "GITHUB_ACTIONS" in os.environ:
            print(self.report("--format=github"), end="")
        return status

    def audit(self) -> int:
        is_first = not self.yardstick.exists()
        flags = ["--min-score=0" if is_first else f"--ratchet={self.yardstick}"]
        if budget := os.environ.get("REDDEN_BUDGET"):
            flags.append(f"--budget={budget}")
        status = self.redden("run", *flags)
        if not self.has_report():
            return self.fail(status)
        shutil.copyfile(self.out / "report.json", self.yardstick)
        self.write("redden.sarif", without_suppressed(self.report("--all", "--format=sarif")))
        self.write("redden.xml", self.report("--format=junit"))
        self.write("badge.svg", self.report("--all", "--format=badge"))
        summary = self.report("--format=markdown")
        self.summarize(f"- {FIRST_NIGHT}\n\n{summary}" if is_first else summary)
        return status


def without_suppressed(sarif: str) -> str:
    """GitHub ignores suppressions, and would show accepted survivors as alerts."""
    log = json.loads(sarif)
    for run in log["runs"]:
        run["results"] = [result for result in run["results"] if "suppressions" not in result]
    return json.dumps(log)


def base_of_request() -> str | None:
    """`None` unless the job is of a pull request or a merge request."""
    if branch := os.environ.get("GITHUB_BASE_REF"):
        return f"origin/{branch}"
    return os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA") or None


def print_names(folder: str, name: str) -> None:
    sources = hashlib.sha256()
    paths = [ROOT / "Cargo.lock", ROOT / "Cargo.toml", *(ROOT / "crates").rglob("*"), *(ROOT / "mutators").rglob("*")]
    for path in sorted(path for path in paths if path.is_file()):
        sources.update(path.relative_to(ROOT).as_posix().encode() + b"\0" + path.read_bytes())
    print(f"sources={sources.hexdigest()[:16]}")
    project = hashlib.sha256(f"{os.path.normpath(folder)} {name}".encode())
    print(f"project={project.hexdigest()[:8]}")


def main() -> int:
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        sys.exit("error: under pull_request_target the checkout is not the pull request; use the event pull_request")
    match sys.argv[1:]:
        case ["names", folder, name]:
            print_names(folder, name)
            return 0
        case ["judge", state]:
            job = Job(Path(state).resolve())
            base = base_of_request()
            return job.audit() if base is None else job.verify(base)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main())
