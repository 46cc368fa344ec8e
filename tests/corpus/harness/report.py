"""Compares a `report.json` with an expectation. Each function yields what falls short."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .expectation import Expectation, ExpectedMutant

Report = dict[str, Any]
VERDICTS = ["killed-by-test", "killed-by-compiler", "survived", "rejected", "inconclusive", "untried"]


def compare(report: Report, expected: Expectation) -> Iterator[str]:
    yield from arithmetic(report)
    for mutant in expected.mutants:
        yield from verdict(report, mutant)
    yield from absent_lines(report, expected)
    yield from findings(report, expected)
    if expected.gate and report["gate"] != expected.gate:
        yield f"the gate says {report['gate']}, expected {expected.gate}"


def arithmetic(report: Report) -> Iterator[str]:
    mutants, summary = report["mutants"], report["summary"]
    counted = Counter(mutant["verdict"] for mutant in mutants)
    stated = Counter({name: summary[name] for name in VERDICTS})
    if stated != counted or summary["candidates"] != len(mutants):
        yield f"the summary {summary} does not count the mutants {dict(counted)}"
    for shared, count in Counter(mutant["id"] for mutant in mutants).items():
        if count > 1:
            yield f"{count} mutants have the id {shared}"


def verdict(report: Report, wanted: ExpectedMutant) -> Iterator[str]:
    label = f"{wanted.file}:{wanted.line}: {wanted.original!r} to {wanted.replacement!r}"
    keys = ("file", "line", "original", "replacement")
    found = [mutant for mutant in report["mutants"] if all(mutant[key] == getattr(wanted, key) for key in keys)]
    if not found:
        yield f"{label} is not in the report"
    for mutant in found:
        if not (allows(wanted.verdict, mutant["verdict"]) and allows(wanted.cause, mutant["cause"])):
            got = f"{mutant['verdict']} ({mutant['cause']})"
            yield f"{label} is {got}, expected {wanted.verdict} ({wanted.cause or 'any cause'})"


def allows(wanted: str | list[str] | None, got: str) -> bool:
    return wanted is None or got in ([wanted] if isinstance(wanted, str) else wanted)


def absent_lines(report: Report, expected: Expectation) -> Iterator[str]:
    lines = {(absent.file, absent.line) for absent in expected.absent}
    for mutant in report["mutants"]:
        if (mutant["file"], mutant["line"]) in lines and mutant["verdict"] != "untried":
            yield f"judged a line that it should leave alone: {mutant['name']}"


def findings(report: Report, expected: Expectation) -> Iterator[str]:
    for rule, names in expected.findings.items():
        references = [finding["reference"] for finding in report["findings"] if finding["rule"] == rule]
        for name in names:
            if not any(name in reference for reference in references):
                yield f"no {rule} finding names {name}"
        for name in expected.spared:
            if any(name in reference for reference in references):
                yield f"a {rule} finding names {name}, which is sound"


def blind_spots(before: Report, after: Report, added_tests: list[str]) -> Iterator[str]:
    """Each added test must kill a mutant that survived without it."""
    survivors = {mutant["id"] for mutant in before["mutants"] if mutant["verdict"] == "survived"}
    killers = [
        kill["test"] for mutant in after["mutants"] if mutant["id"] in survivors for kill in mutant.get("killed_by", [])
    ]
    for test in added_tests:
        if not any(test in killer for killer in killers):
            yield f"no survivor asks for the test {test}"
