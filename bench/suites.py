#!/usr/bin/env python3
"""Times redden beside mutmut 3 or Stryker. Their mutants differ, so the ratio is for each judged mutant.

Each folder is a project with its dependencies and its peer installed, in `.venv` or `node_modules`, and with the
`redden.toml` that `init` wrote. Where that has a `check`, Stryker gets its TypeScript checker. Any settings
in `stryker.extra.json` are added to Stryker's.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from present import seconds, table


@dataclass
class Timed:
    tool: str
    judged: int
    seconds: float

    def cells(self) -> list[str]:
        return [str(self.judged), seconds(self.seconds), f"{1000 * self.each():.0f} ms"]

    def each(self) -> float:
        return self.seconds / self.judged


def run(command: list[str], folder: Path, scratch: Path, codes: tuple[int, ...] = (0,)) -> float:
    environment, started = {**os.environ, "XDG_CACHE_HOME": str(scratch / "cache")}, time.monotonic()
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if ran.returncode not in codes:
        raise SystemExit(f"{command} failed in {folder}:\n{ran.stdout[-3000:]}{ran.stderr[-3000:]}")
    return time.monotonic() - started


def redden(program: Path, folder: Path, scratch: Path, jobs: int) -> Timed:
    taken = run([str(program), f"-j{jobs}", "-o", str(scratch / "out")], folder, scratch, (0, 2, 5))
    verdicts = [it["verdict"] for it in json.loads((scratch / "out/report.json").read_text())["mutants"]]
    return Timed("redden", sum(it.startswith(("killed", "survived")) for it in verdicts), taken)


def mutmut(copy: Path, suite: dict[str, Any], jobs: int) -> Timed:
    sources = {it.split("/")[0] for it in suite["files"]}
    others = [it.name for it in copy.iterdir() if it.name not in sources and not it.name.startswith(".")]
    settings = copy / "setup.cfg"
    before = settings.read_text() if settings.exists() else ""
    # It is a hard link to the project's own.
    settings.unlink(missing_ok=True)
    line = "\n    "
    settings.write_text(f"{before}\n[mutmut]\nsource_paths = {line.join(sources)}\nalso_copy = {line.join(others)}\n")
    taken = run([".venv/bin/mutmut", "run", f"--max-children={jobs}"], copy, copy.parent)
    results = (json.loads(it.read_text())["exit_code_by_key"] for it in (copy / "mutants").rglob("*.meta"))
    return Timed("mutmut", sum(code is not None for codes in results for code in codes.values()), taken)


def stryker(copy: Path, suite: dict[str, Any], jobs: int) -> Timed:
    runner = next((it for it in ("vitest", "jest") if it in " ".join(suite["command"])), "tap")
    settings = {
        "testRunner": runner,
        "mutate": [*suite["files"], "!**/*.test.*"],
        "checkers": ["typescript"] if "check" in suite else [],
        "concurrency": jobs,
        "reporters": ["json"],
    }
    if (copy / "stryker.extra.json").exists():
        settings |= json.loads((copy / "stryker.extra.json").read_text())
    (copy / "stryker.bench.json").write_text(json.dumps(settings))
    taken = run(["node_modules/.bin/stryker", "run", "stryker.bench.json"], copy, copy.parent)
    files = json.loads((copy / "reports/mutation/mutation.json").read_text())["files"].values()
    judged = sum(it["status"] not in ("Ignored", "RuntimeError") for file in files for it in file["mutants"])
    return Timed(f"Stryker, {runner}", judged, taken)


def peer(folder: Path, scratch: Path, jobs: int) -> Timed:
    suite = tomllib.loads((folder / "redden.toml").read_text())["suite"][0]
    ignore = shutil.ignore_patterns("redden.out", ".git")
    copy = shutil.copytree(folder, scratch / "copy", symlinks=True, ignore=ignore, copy_function=os.link)
    return (mutmut if suite["language"] == "python" else stryker)(copy, suite, jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--redden", type=Path, required=True)
    parser.add_argument("-j", "--jobs", type=int, default=2)
    args = parser.parse_args()
    rows, ratios = [], []
    for folder in map(Path.resolve, args.folders):
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            ours = redden(args.redden.resolve(), folder, Path(scratch), args.jobs)
            theirs = peer(folder, Path(scratch), args.jobs)
        ratios.append(ours.each() / theirs.each())
        rows.append([folder.name, *ours.cells(), theirs.tool, *theirs.cells(), f"{ratios[-1]:.2f}"])
        print(*rows[-1], flush=True)
    print(table("project | judged | redden | each | peer | judged | time | each | ratio", rows))
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
