#!/usr/bin/env python3
"""Runs `verify` on each of a repository's last commits that change Rust code, beside `cargo test`.

The commits are taken oldest first in one clone, so that both tools start each from the last one's build. Then some
survivors of the last commit that have a witness are made one by one, as changes that no test notices. None may pass.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from present import table, times


@dataclass
class Verified:
    verdict: str
    findings: str
    seconds: float
    has_report: bool


@dataclass
class Clone:
    scratch: Path
    redden: Path
    flags: list[str]
    keep: Path | None

    def run(self, *command: str | Path) -> tuple[subprocess.CompletedProcess[str], float]:
        folders = {"XDG_CACHE_HOME": f"{self.scratch}/cache", "CARGO_TARGET_DIR": f"{self.scratch}/target"}
        started = time.monotonic()
        ran = subprocess.run(
            command, cwd=self.scratch / "clone", env=os.environ | folders, capture_output=True, text=True, check=False
        )
        return ran, time.monotonic() - started

    def audit(self, *words: str) -> tuple[subprocess.CompletedProcess[str], float]:
        return self.run(self.redden, *words, "-j2", "-o", self.scratch / "out", *self.flags)

    def report(self) -> Any:
        return json.loads((self.scratch / "out" / "report.json").read_text())

    def verify(self, base: str, name: str) -> Verified:
        ran, seconds = self.audit("verify", "--base", base)
        if self.keep:
            self.keep.mkdir(exist_ok=True)
            (self.keep / f"{name}.txt").write_text(ran.stderr + ran.stdout)
        if ran.returncode not in (0, 3):
            return Verified(f"exit {ran.returncode}", "", seconds, has_report=False)
        report = self.report()
        counts = Counter(it["rule"] for it in report["findings"])
        return Verified(report["gate"], ", ".join(f"{n} {rule}" for rule, n in counts.items()), seconds, has_report=True)


def replay(clone: Clone, commits: int) -> None:
    log = clone.run("git", "log", "--no-merges", f"-{commits}", "--format=%h %s", "--", "*.rs")[0].stdout
    rows, ratios = [], []
    for commit, subject in (line.split(" ", 1) for line in reversed(log.splitlines())):
        clone.run("git", "checkout", "-qf", f"{commit}~1")
        clone.run("cargo", "test", "--no-run")
        clone.run("git", "checkout", "-qf", commit)
        tests = clone.run("cargo", "test")[1]
        verified = clone.verify("HEAD~1", commit)
        ratio = verified.seconds / tests
        if verified.has_report:
            ratios.append(ratio)
        rows.append([commit, subject[:60], verified.verdict, verified.findings, f"{verified.seconds:.1f} s", times(ratio)])
    print(table("commit | subject | verdict | findings | verify | against cargo test", rows))
    print(f"median {times(statistics.median(ratios))}, at worst {times(max(ratios))}\n", flush=True)


def plant(clone: Clone, most: int) -> bool:
    """Says whether each planted change has had a WARN or a BLOCK."""
    ran = clone.audit("settle", "--json")[0]
    if ran.returncode not in (0, 2):
        sys.exit(f"error: `settle` has failed on the last commit:\n{ran.stderr}")
    witnessed = {it["id"] for it in json.loads(ran.stdout) if it["outcome"] == "witness"}
    mutants = [it for it in clone.report()["mutants"] if it["id"] in witnessed]
    rows = []
    for mutant in random.Random(0).sample(mutants, min(most, len(mutants))):
        file = clone.scratch / "clone" / mutant["file"]
        text = file.read_bytes()
        file.write_bytes(text[: mutant["start"]] + mutant["replacement"].encode() + text[mutant["end"] :])
        verified = clone.verify("HEAD", mutant["id"])
        file.write_bytes(text)
        rows.append([mutant["name"][:80].replace("|", "\\|"), verified.verdict, verified.findings])
    print(table("planted change | verdict | findings", rows))
    stopped = sum(verdict in ("WARN", "BLOCK") for _, verdict, _ in rows)
    print(f"{stopped} of {len(rows)} planted changes warn or block, of {len(mutants)} survivors that have a witness")
    return stopped == len(rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a path or a URL for `git clone`")
    parser.add_argument("--redden", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--planted", type=int, default=10, help="how many changes with a witness to try")
    parser.add_argument("--keep", type=Path, help="a folder for the output of each run")
    parser.add_argument("flags", nargs="*", help="more flags for `verify` and `settle`, after --")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "-q", args.repository, Path(scratch, "clone")], check=True)
        clone = Clone(Path(scratch), args.redden.resolve(), args.flags, args.keep)
        replay(clone, args.commits)
        return 0 if args.planted == 0 or plant(clone, args.planted) else 1


if __name__ == "__main__":
    sys.exit(main())
