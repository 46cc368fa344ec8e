#!/usr/bin/env python3
"""Replays a repository's last commits as nights, with the job of the GitHub action, and holds them against fresh audits.

Each night has a new checkout at the same path, as in CI, and keeps only the job's own folder.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from present import seconds, table

JOB = Path(__file__).resolve().parent.parent / "action" / "job.py"


def verdicts(report: dict[str, Any]) -> dict[str, str]:
    return {mutant["id"]: mutant["verdict"] for mutant in report["mutants"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a path or a URL for `git clone`")
    parser.add_argument("--redden", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--keep", type=Path, help="a folder for the output and the report of each night")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        origin, clone, state, programs = (Path(scratch, name) for name in ["origin", "clone", "state", "bin"])
        subprocess.run(["git", "clone", "-q", "--bare", args.repository, origin], check=True)
        programs.mkdir()
        (programs / "cargo-redden").symlink_to(args.redden.resolve())
        environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "REDDEN_ARGS": "-j 2"}

        def night(commit: str, folder: Path) -> tuple[subprocess.CompletedProcess[str], float]:
            shutil.rmtree(clone, ignore_errors=True)
            subprocess.run(["git", "clone", "-q", "--no-checkout", origin, clone], check=True)
            subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
            subprocess.run(["cargo", "fetch", "-q"], cwd=clone, check=False)
            started = time.monotonic()
            command = [sys.executable, "-B", str(JOB), "judge", str(folder)]
            ran = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True, check=False)
            return ran, time.monotonic() - started

        log = ["git", "log", "--first-parent", "--reverse", f"-{args.commits}", "--format=%h %s"]
        commits = subprocess.run(log, cwd=origin, capture_output=True, text=True, check=True).stdout.splitlines()
        rows, times = [], []
        for commit, subject in (line.split(" ", 1) for line in commits):
            ran, took = night(commit, state)
            path = state / "out" / "report.json"
            report = json.loads(path.read_text()) if path.exists() else {}
            if args.keep:
                args.keep.mkdir(exist_ok=True)
                (args.keep / f"{commit}.txt").write_text(ran.stderr + ran.stdout)
                (args.keep / f"{commit}.json").write_text(json.dumps(report))
            counts = [report.get("summary", {}).get("survived", ""), report.get("reused", 0)]
            rows.append([commit, subject[:60], str(ran.returncode), *map(str, counts), seconds(took)])
            times.append(took)
        cold = night(commit, Path(scratch, "fresh"))[1]
        fresh = json.loads(Path(scratch, "fresh", "out", "report.json").read_text())
        print(table("commit | subject | exit | survivors | reused | time", rows))
        median = statistics.median(times[1:])
        print(f"The median night takes {seconds(median)}, which is {median / cold:.2f} of a cold audit's {seconds(cold)}.")
        differing = {name for name, _ in verdicts(report).items() ^ verdicts(fresh).items()}
        print(f"The last night differs from a fresh audit in {len(differing)} of {len(fresh['mutants'])} verdicts.")
        return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
