#!/usr/bin/env python3
"""Times redden beside cargo-mutants, cargo-gamma and `cargo test`, and writes the published figures.

They go to docs/performance.md and bench/costs.md.
Every tool starts cold: a new copy of the crate, no target folder, no cache, downloads done.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import present
from measure import Bench, PeerLimits
from tools import PEERS, Tools
from workshop import Workshop

ROOT = Path(__file__).resolve().parent.parent
CRATES = [
    "semver-1.0.26",
    "strsim-0.11.1",
    "humantime-2.2.0",
    "fixedbitset-0.5.7",
    "indexmap-2.9.0",
    "regex-syntax-0.8.5",
    "bytes-1.12.2",
    "hexyl-0.17.0",
    "shlex-1.3.0",
]
# By their lines of code. cargo-mutants is timed in full on these.
SMALLEST = ["shlex-1.3.0", "strsim-0.11.1", "humantime-2.2.0"]
APPLICATIONS = ["fd-find-10.5.0"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("crates", nargs="*", metavar="NAME-VERSION", help="time only these, and only print the tables")
    add("-j", "--jobs", type=int, default=2)
    add("--redden", type=Path, help="a binary to time; by default one is built")
    add("--peers", type=Path, default=ROOT / "target/peers", help="where the peers are installed")
    add("--peer-mutants", type=int, default=120, help="a shard for cargo-mutants has at least so many")
    add("--gamma-seconds", type=float, default=60, help="cargo-gamma is cut off after testing so long")
    add("--keep", type=Path, help="a folder for the results of each audit, with their timings.json")
    return parser.parse_args()


def publish(tables: dict[str, str], chart: str) -> None:
    """Each table replaces the one below the comment that names it."""
    marked = re.compile(r"(<!-- (\S+) -->\n)(?:\|.*\n)*")
    for page in [ROOT / "docs/performance.md", ROOT / "bench/costs.md"]:
        page.write_text(marked.sub(lambda found: found[1] + tables[found[2]], page.read_text()))
    (ROOT / "docs/performance.svg").write_text(chart)


def main() -> None:
    args = arguments()
    if args.redden is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    subprocess.run(["cargo", "install", "--locked", *PEERS, "--root", args.peers], check=True)
    redden = (args.redden or ROOT / "target/release/cargo-redden").resolve()
    tools = Tools(redden, args.peers.resolve() / "bin", args.jobs, args.keep)
    limits = PeerLimits(args.peer_mutants, SMALLEST, args.gamma_seconds)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Workshop(Path(scratch), args.jobs), tools, limits)
        crates, applications = [], []
        for name in args.crates or [*CRATES, *APPLICATIONS]:
            if name in APPLICATIONS:
                applications.append(bench.application(name))
                print(applications[-1], file=sys.stderr)
            else:
                crates.append(bench.crate(name))
                print(crates[-1], file=sys.stderr)
        generated = [] if args.crates else [bench.generated(size) for size in [10_000, 100_000]]
    tables = present.tables(crates, applications, generated)
    print(*tables.values(), sep="\n")
    if not args.crates:
        publish(tables, present.chart(crates))


if __name__ == "__main__":
    main()
