#!/usr/bin/env python3
"""Runs `verify` on each of a repository's last commits that change Rust code, beside `cargo test`.

The commits are taken oldest first in one clone, so that both tools start each from the last one's build.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from present import table, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a path or a URL for `git clone`")
    parser.add_argument("--redden", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder for the output of each run")
    parser.add_argument("flags", nargs="*", help="more flags for `verify`, after --")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone, out = Path(scratch, "clone"), Path(scratch, "out")
        subprocess.run(["git", "clone", "-q", args.repository, clone], check=True)
        environment = {**os.environ, "XDG_CACHE_HOME": f"{scratch}/cache", "CARGO_TARGET_DIR": f"{scratch}/target"}

        def run(*command: str | Path) -> tuple[subprocess.CompletedProcess[str], float]:
            started = time.monotonic()
            ran = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True, check=False)
            return ran, time.monotonic() - started

        log = run("git", "log", "--no-merges", f"-{args.commits}", "--format=%h %s", "--", "*.rs")[0].stdout
        rows, ratios = [], []
        for commit, subject in (line.split(" ", 1) for line in reversed(log.splitlines())):
            run("git", "checkout", "-qf", f"{commit}~1")
            run("cargo", "test", "--no-run")
            run("git", "checkout", "-qf", commit)
            tests = run("cargo", "test")[1]
            ran, seconds = run(args.redden.resolve(), "verify", "--base", "HEAD~1", "-j2", "-o", out, *args.flags)
            verdict, rules = f"exit {ran.returncode}", ""
            if ran.returncode in (0, 3):
                report = json.loads((out / "report.json").read_text())
                counts = Counter(it["rule"] for it in report["findings"])
                verdict, rules = report["gate"], ", ".join(f"{n} {rule}" for rule, n in counts.items())
                ratios.append(seconds / tests)
            if args.keep:
                args.keep.mkdir(exist_ok=True)
                (args.keep / f"{commit}.txt").write_text(ran.stderr + ran.stdout)
            rows.append([commit, subject[:60], verdict, rules, f"{seconds:.1f} s", times(seconds / tests)])
        print(table("commit | subject | verdict | findings | verify | against cargo test", rows))
        print(f"median {times(statistics.median(ratios))}, at worst {times(max(ratios))}")


if __name__ == "__main__":
    main()
