#!/usr/bin/env python3
"""Redoes a sample of a report's verdicts: applies each edit to a copy of the project, and runs the project's command.

It shares no code with redden. It prints each verdict that differs and one row of a table, and exits 1 if any differs.
A lint kills no mutant, so give commands that no lint can fail, such as with RUSTFLAGS=--cap-lints=allow.
"""

import argparse
import contextlib
import hashlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

Mutant = dict[str, Any]

KILLED = "killed-by-test"
REFUSED = "killed-by-compiler"
SURVIVED = "survived"
COUNTED = [KILLED, REFUSED, SURVIVED, "inconclusive", "untried"]
HEADER = f"project | tools | {' | '.join(COUNTED)} | engine | redone | wrong"
# A cold build may take this many seconds. The user's limit is for the tests of one edit.
BUILD_LIMIT = 1800
# Installers write the project's absolute path into these: editable installs, and the scripts that start a tool.
INSTALLED = ["*.pth", "__editable__*.py", "_editable*.py", "direct_url.json", "bin/*", ".bin/*"]


def sample(mutants: list[Mutant], count: int, seed: int) -> list[Mutant]:
    """Takes from each verdict and cause in turn. Ranks go by id, so two reports of a project share most of a sample."""
    kinds: dict[tuple[str, str], list[Mutant]] = defaultdict(list)
    for mutant in sorted(mutants, key=lambda it: hashlib.sha256(f"{seed} {it['id']}".encode()).digest()):
        if mutant["verdict"] in (KILLED, SURVIVED):
            kinds[mutant["verdict"], mutant["cause"]].append(mutant)
        elif mutant["verdict"] == REFUSED:
            # The compiler's causes are one kind, so that they do not crowd out the verdicts of tests.
            kinds[REFUSED, ""].append(mutant)
    turns = itertools.zip_longest(*(kinds[kind] for kind in sorted(kinds)))
    return [mutant for turn in turns for mutant in turn if mutant][:count]


def copy_project(project: Path, copy: Path) -> None:
    """Copies the project with its installed packages, and makes what led to the project lead to the copy."""
    shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns("__pycache__", "redden.out"))
    for path in list(copy.rglob("*")):
        if path.is_symlink():
            target = path.readlink()
            if target.is_relative_to(project):
                path.unlink()
                path.symlink_to(copy / target.relative_to(project))
        elif path.is_file() and any(path.match(pattern) for pattern in INSTALLED):
            text = path.read_bytes()
            if bytes(project) in text and b"\0" not in text:
                path.write_bytes(text.replace(bytes(project), bytes(copy)))


@contextlib.contextmanager
def replaced(file: Path, text: bytes) -> Iterator[None]:
    before = file.read_bytes()
    try:
        file.write_bytes(text)
        yield
    finally:
        file.write_bytes(before)


@dataclass
class Bench:
    project: Path
    scratch: Path
    command: str
    check: str | None
    limit: float

    @cached_property
    def copy(self) -> Path:
        """The copy is made on first use, since a run whose outcomes are all known needs none."""
        copy = self.scratch / self.project.name
        copy_project(self.project, copy)
        for command in filter(None, [self.check, self.command]):
            if not self.passes(command, copy, BUILD_LIMIT):
                raise SystemExit(f"{self.log.read_text(errors='replace')[-3000:]}\n`{command}` fails with no edit")
        return copy

    @property
    def log(self) -> Path:
        return self.scratch / "output"

    def passes(self, command: str, folder: Path, limit: float) -> bool:
        # Python would take stale bytecode for an edit of the same length that is made within the same second.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "PWD": str(folder)}
        with self.log.open("wb") as log:
            child = subprocess.Popen(
                ["sh", "-c", command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            return child.wait(limit) == 0
        except subprocess.TimeoutExpired:
            return False
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()

    def prove_that_tests_load(self, file: str) -> None:
        with replaced(self.copy / file, b") this parses in no language (\n"):
            if self.passes(self.command, self.copy, BUILD_LIMIT):
                raise SystemExit(f"`{self.command}` passes with the copy's {file} broken, so it does not test the copy")

    def outcome(self, mutant: Mutant) -> str:
        file = self.copy / mutant["file"]
        source = file.read_bytes()
        if source[mutant["start"] : mutant["end"]] != mutant["original"].encode():
            raise SystemExit(f"{mutant['name']}: the project does not have the report's text there")
        with replaced(file, source[: mutant["start"]] + mutant["replacement"].encode() + source[mutant["end"] :]):
            if self.check and not self.passes(self.check, self.copy, BUILD_LIMIT):
                return REFUSED
            return SURVIVED if self.passes(self.command, self.copy, self.limit) else KILLED


def outcomes(bench: Bench, mutants: list[Mutant], store: Path | None) -> dict[str, str]:
    """Gives the plain outcome of each mutant by its id. Those that the store has for these commands are not run."""
    commands = [bench.command, bench.check, bench.limit]
    stored = json.loads(store.read_text()) if store and store.exists() else {}
    known: dict[str, str] = stored["outcomes"] if stored.get("commands") == commands else {}
    missing = [it for it in mutants if it["id"] not in known]
    if missing:
        bench.prove_that_tests_load(next(it["file"] for it in mutants if it["verdict"] == KILLED))
    for mutant in missing:
        known[mutant["id"]] = bench.outcome(mutant)
        if store:
            store.write_text(json.dumps({"commands": commands, "outcomes": known}, indent=1))
    return known


def cells(mutants: list[Mutant]) -> list[str]:
    """The counts of the verdicts in the audit's own sample, and of the engines that gave them."""
    verdicts = Counter(it["verdict"] for it in mutants if it["cause"] != "sampled-out")
    engines = Counter(it["engine"] for it in mutants if it.get("engine") and it["verdict"] != "untried")
    return [*(str(verdicts[it]) for it in COUNTED), ", ".join(f"{count} {it}" for it, count in engines.most_common())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The row's columns: {HEADER}")
    parser.add_argument("project", type=Path)
    parser.add_argument("report", type=Path, help="the project's report.json")
    parser.add_argument("command", help="the shell command that runs the project's tests")
    parser.add_argument("--check", help="a shell command whose failure is killed-by-compiler: `cargo test --no-run`")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=60, help="the seconds after which the tests count as red")
    parser.add_argument("--outcomes", type=Path, help="a file that keeps outcomes; delete it if the project changes")
    parser.add_argument("--name", help="the row's first cell; by default the folder's name")
    parser.add_argument("--tools", default="", help="the row's second cell")
    args = parser.parse_args()
    project = args.project.resolve()
    mutants = json.loads(args.report.read_text())["mutants"]
    chosen = sample(mutants, args.count, args.seed)
    if not {KILLED, SURVIVED} <= {it["verdict"] for it in chosen}:
        raise SystemExit("the sample needs both a mutant that a test killed and a survivor")
    with tempfile.TemporaryDirectory() as scratch:
        plain = outcomes(Bench(project, Path(scratch), args.command, args.check, args.limit), chosen, args.outcomes)
    wrong = 0
    for mutant in chosen:
        # With no check, a refusal shows only as a command that fails.
        expected = KILLED if mutant["verdict"] == REFUSED and not args.check else mutant["verdict"]
        if plain[mutant["id"]] != expected:
            wrong += 1
            print(f"wrong: {mutant['name']}: {mutant['verdict']}/{mutant['cause']}, but plainly {plain[mutant['id']]}")
    print(f"| {' | '.join([args.name or project.name, args.tools, *cells(mutants), str(len(chosen)), str(wrong)])} |")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
