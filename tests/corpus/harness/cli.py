"""The command line: chooses cases, runs them in turn and prints what falls short."""

import argparse
import time
from pathlib import Path

from . import audit_case, cases, process, script_case
from .failure import CannotRun, require_tools
from .redden import Redden, find_binary
from .work_copy import scratch_folder

TOOLS = ["bash", "cargo", "git"]


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="tests/corpus/run",
        usage="%(prog)s [--skip-slow] [--shard K/N] [CASE|FOLDER ...] [-- REDDEN ARGS]",
        description="Runs the binary that REDDEN names, or else a debug build, on the cases of the corpus.",
    )
    parser.add_argument("folders", nargs="*", metavar="CASE|FOLDER", help="by default, the whole corpus")
    parser.add_argument("--skip-slow", action="store_true", help="leave out the cases that hold a file named `slow`")
    parser.add_argument("--shard", type=shard, default="0/1", metavar="K/N", help="every Nth case, from case K")
    divider = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:divider])
    try:
        require_tools(TOOLS)
        chosen = cases.choose(options.folders)[options.shard]
        redden = Redden(find_binary(), words[divider + 1 :])
        process.contain_descendants()
    except CannotRun as error:
        parser.exit(2, f"{parser.prog}: {error}\n")

    passed = failed = 0
    for case in chosen:
        if options.skip_slow and cases.is_slow(case):
            print(f"slow {'':>8}  {cases.name(case)} was left out", flush=True)
        elif run_and_print(case, redden):
            passed += 1
        else:
            failed += 1
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


def shard(text: str) -> slice:
    index, count = map(int, text.split("/"))
    if not 0 <= index < count:
        raise argparse.ArgumentTypeError("K counts from 0, and must be less than N")
    return slice(index, None, count)


def run_and_print(case: Path, redden: Redden) -> bool:
    started = time.monotonic()
    check = script_case.check if (case / cases.SCRIPT).exists() else audit_case.check
    try:
        with scratch_folder() as scratch:
            shortfalls = list(check(case, scratch, redden))
    except CannotRun as error:
        shortfalls = [f"could not run: {error}"]
    print(f"{'FAIL' if shortfalls else 'ok':4} {time.monotonic() - started:6.1f} s  {cases.name(case)}", flush=True)
    for shortfall in shortfalls:
        for line in shortfall.splitlines():
            print(f"    {line}", flush=True)
    return not shortfalls
