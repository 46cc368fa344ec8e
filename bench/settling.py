#!/usr/bin/env python3
"""Times `settle` beside the audit that it follows, and writes the table of docs/settle.md.

Each crate starts cold. Then its patch is applied and it is audited again, to count the witnesses that kill nothing.
The patches are kept in target/witnesses.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from present import seconds, table, times
from workshop import Copy, Workshop

ROOT = Path(__file__).resolve().parent.parent
CRATES = [
    "arrayvec-0.7.9",
    "either-1.19.0",
    "heck-0.5.0",
    "hex-0.4.3",
    "humansize-2.1.3",
    "itoa-1.0.19",
    "lru-0.19.2",
    "once_cell-1.21.4",
    "rustc-demangle-0.1.28",
    "slab-0.4.12",
]


@dataclass
class Row:
    name: str
    outcomes: Counter[str]
    audit: float
    settle: float
    # Witnesses whose mutants survive the patch, and mutants of the same code that do not.
    false: int

    def cells(self) -> list[str]:
        survivors, left = self.outcomes.total(), self.outcomes["open"]
        counts = [survivors, self.outcomes["witness"], self.outcomes["same-code"], left]
        share = f"{1 - left / survivors:.0%}" if survivors else ""
        timing = [seconds(self.audit), seconds(self.settle), times(self.settle / self.audit)]
        return [self.name, *map(str, counts), share, *timing, str(self.false)]


def measure(name: str, copy: Copy, redden: list[str], patches: Path) -> Row:
    def report() -> dict[str, list[dict[str, list[list[str]]]]]:
        return dict(json.loads((copy.folder / "redden.out/report.json").read_text()))

    audit = copy.run(redden, (0, 2)).seconds
    settle = copy.run([redden[0], "settle", *redden[1:]], (0, 2)).seconds
    tables = [it for it in report().get("tables", []) if str(it["title"]) == "Settled survivors"]
    said = {row[0]: row[1] for it in tables for row in it["rows"]}
    if "witness" in said.values():
        shutil.copy(copy.folder / "redden.out/witnesses.patch", patches / f"{name}.patch")
        copy.run(["git", "apply", "redden.out/witnesses.patch"], (0,))
        copy.run([*redden, "--recheck=0"], (0, 2, 5))
    now = {str(it["id"]): str(it["verdict"]) for it in report()["mutants"]}
    promised = {"witness": "killed-by-test", "same-code": "survived"}
    false = sum(now[key] != promised[outcome] for key, outcome in said.items() if outcome in promised)
    return Row(name, Counter(said.values()), audit, settle, false)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", metavar="NAME-VERSION", help="time only these, and only print the table")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--redden", type=Path, help="a binary to time; by default one is built")
    args = parser.parse_args()
    if args.redden is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    redden = [str((args.redden or ROOT / "target/release/cargo-redden").resolve()), f"-j{args.jobs}"]
    rows, patches = [], ROOT / "target/witnesses"
    patches.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.crates or CRATES:
            rows.append(measure(name, Workshop(Path(scratch), args.jobs).unpack(name), redden, patches))
            print(*rows[-1].cells(), flush=True)
    outcomes = sum((it.outcomes for it in rows), Counter[str]())
    audit, settle = sum(it.audit for it in rows), sum(it.settle for it in rows)
    rows.append(Row("all", outcomes, audit, settle, sum(it.false for it in rows)))
    header = "crate | survivors | witness | same code | open | settled | audit | `settle` | ratio | false"
    text = table(header, [it.cells() for it in rows])
    print(text)
    if not args.crates:
        page = ROOT / "docs/settle.md"
        page.write_text(re.sub(r"(<!-- settling -->\n)(?:\|.*\n)*", lambda found: found[1] + text, page.read_text()))


if __name__ == "__main__":
    main()
