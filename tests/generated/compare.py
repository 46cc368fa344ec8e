"""Compares redden's verdicts with the reference's, one crate of programs at a time."""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from audit import Mutant, judge, write_crate
from programs import Program, generate
from reference import Reference

EDITIONS = ["2021", "2024", "2018", "2024"]
PROGRAMS_PER_CRATE = 20
# How many mutants of the first crate `--engine plain` judges, to vouch for the reference.
PLAIN_SAMPLE = 6
LEAST_WOVEN_SHARE = 0.8


@dataclass(frozen=True)
class Comparison:
    mutant: Mutant
    expected: str

    @property
    def agrees(self) -> bool:
        return self.mutant.verdict == self.expected


def plain_verdicts(reference: Reference, programs: list[Program], mutants: list[Mutant]) -> list[Comparison]:
    built = reference.build([mutant.edited_source for mutant in mutants])

    def verdict(index: int, program: Program) -> str:
        if index not in built:
            return "killed-by-compiler"
        is_green = all(reference.observe(index, call) == events for call, events in program.tests.items())
        return "survived" if is_green else "killed-by-test"

    return [Comparison(mutant, verdict(index, programs[mutant.program])) for index, mutant in enumerate(mutants)]


def compare_crate(redden: Path, seed: int, serial: int, scratch: Path) -> list[Comparison]:
    """Prints each difference. Only a crate that has one is kept."""
    folder, edition = scratch / str(serial), EDITIONS[serial % len(EDITIONS)]
    reference = Reference(folder / "reference", edition)
    programs = generate(Random(f"{seed}/{serial}"), PROGRAMS_PER_CRATE, reference)
    write_crate(folder / "crate", edition, programs)
    mutants = judge(redden, folder / "crate", programs, [])
    if serial == 0:
        mutants += judge(redden, folder / "crate", programs, ["--engine=plain", f"--sample={PLAIN_SAMPLE}"])
    comparisons = plain_verdicts(reference, programs, mutants)
    differences = [comparison for comparison in comparisons if not comparison.agrees]
    for difference in differences:
        mutant = difference.mutant
        said = f"{'woven' if mutant.is_woven else 'plain'} engine says {mutant.verdict}/{mutant.cause}"
        print(f"{folder}/crate/{mutant.name}: the {said}, the reference {difference.expected}", flush=True)
    for unneeded in [folder / "cache", reference.folder] if differences else [folder]:
        shutil.rmtree(unneeded)
    return comparisons


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Compares the woven engine with plain edits on generated programs.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mutants", type=int, default=1000, help="stop once the woven engine has judged this many")
    parser.add_argument("--jobs", type=int, default=2, help="how many crates are compared at once")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    redden = Path(os.environ.get("REDDEN", Path(__file__).parents[2] / "target/debug/cargo-redden")).resolve()
    if not redden.is_file():
        raise SystemExit(f"there is no {redden}: run `cargo build`, or set REDDEN")
    scratch = Path(tempfile.mkdtemp(prefix="redden-generated-"))
    comparisons: list[Comparison] = []
    handed_over = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        # Crates are counted in order, so the result does not depend on which ends first.
        started = [pool.submit(compare_crate, redden, options.seed, serial, scratch) for serial in range(options.jobs)]
        for crate in started:
            judged = crate.result()
            # If weaving changes an original, redden hands the survivors over and its verdicts stay true.
            if sum(comparison.mutant.is_woven for comparison in judged) <= len(judged) * LEAST_WOVEN_SHARE:
                print(f"crate {started.index(crate)}: the plain engine judged too many of its mutants")
                handed_over += 1
            comparisons += judged
            if not handed_over and sum(it.mutant.is_woven for it in comparisons) < options.mutants:
                started.append(pool.submit(compare_crate, redden, options.seed, len(started), scratch))
    for engine, is_woven in [("woven", True), ("plain", False)]:
        counts = Counter(it.expected for it in comparisons if it.mutant.is_woven == is_woven)
        print(
            f"{engine} engine: {counts.total()}",
            *(f"{count} {name}" for name, count in sorted(counts.items())),
            sep=", ",
        )
    passed = sum(comparison.agrees for comparison in comparisons)
    failed = len(comparisons) - passed + handed_over
    if not failed:
        shutil.rmtree(scratch)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0
