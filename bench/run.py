#!/usr/bin/env python3
"""Times redden beside cargo-mutants and one cold `cargo test`, and prints a Markdown table.

Every tool starts cold: a new copy of the crate, no target folder, no cache, downloads done.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEER = "cargo-mutants@27.1.0"
CRATES = ["semver-1.0.26", "strsim-0.11.1"]
COLUMNS = [
    "crate",
    "mutants",
    "sent to the plain engine",
    "`cargo test`",
    "redden",
    "cargo-mutants",
    "of which timeouts",
    "cargo-mutants / redden",
    "redden / `cargo test`",
    "redden again",
]


@dataclass
class Bench:
    redden: Path
    peer: Path
    jobs: int
    scratch: Path

    def unpack(self, crate: str, purpose: str) -> Path:
        name, _, version = crate.rpartition("-")
        quietly(["cargo", "info", f"{name}@{version}"], self.scratch)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        with tarfile.open(next(home.glob(f"registry/cache/*/{crate}.crate"))) as archive:
            archive.extractall(self.scratch / purpose)
        folder = self.scratch / purpose / crate
        quietly(["cargo", "fetch"], folder)
        return folder

    def seconds(self, command: list[str], folder: Path, codes: tuple[int, ...]) -> float:
        env = {**os.environ, "XDG_CACHE_HOME": str(self.scratch / "cache")}
        env.pop("CARGO_TARGET_DIR", None)
        started = time.monotonic()
        ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
        if ran.returncode not in codes:
            sys.exit(f"{' '.join(command)} failed in {folder}:\n{ran.stderr.decode()[-2000:]}")
        return time.monotonic() - started

    def row(self, crate: str) -> list[str]:
        jobs = f"-j{self.jobs}"
        floor = self.seconds(["cargo", "test", jobs], self.unpack(crate, "floor"), (0,))

        folder = self.unpack(crate, "redden")
        audit = [str(self.redden), "--mutators", "classic", jobs]
        ours = self.seconds(audit, folder, (0, 2))
        mutants = json.loads((folder / "redden.out/report.json").read_text())["mutants"]
        plain = sum("handed_over" in mutant for mutant in mutants)
        again = self.seconds(audit, folder, (0, 2))

        folder = self.unpack(crate, "peer")
        theirs = self.seconds([str(self.peer), "mutants", jobs], folder, (0, 2, 3))
        outcomes = json.loads((folder / "mutants.out/outcomes.json").read_text())["outcomes"]
        timeouts = [outcome for outcome in outcomes if outcome["summary"] == "Timeout"]
        waited = sum(outcome["phase_results"][-1]["duration"] for outcome in timeouts) / self.jobs
        return [
            crate,
            str(len(mutants)),
            f"{plain} ({plain / len(mutants):.1%})",
            f"{floor:.1f} s",
            f"{ours:.1f} s",
            f"{theirs:.0f} s",
            f"{waited:.0f} s",
            f"{theirs / ours:.1f}x",
            f"{ours / floor:.1f}x",
            f"{again:.1f} s",
        ]


def quietly(command: list[str], folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", default=CRATES, metavar="NAME-VERSION")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--redden", type=Path, help="a binary to time; by default one is built")
    parser.add_argument("--peers", type=Path, default=ROOT / "target/peers", help="their folder")
    args = parser.parse_args()
    if args.redden is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    subprocess.run(["cargo", "install", "--locked", PEER, "--root", args.peers], check=True)
    redden = (args.redden or ROOT / "target/release/cargo-redden").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(redden, args.peers.resolve() / "bin/cargo-mutants", args.jobs, Path(scratch))
        print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
        for crate in args.crates:
            print(f"| {' | '.join(bench.row(crate))} |", flush=True)


if __name__ == "__main__":
    main()
