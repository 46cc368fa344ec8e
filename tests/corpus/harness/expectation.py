"""The contents of an `expect.json`. An unknown key is an error, since a misspelt one would check nothing."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from .failure import CannotRun


@dataclass(frozen=True)
class ExpectedMutant:
    file: str
    line: int
    original: str
    replacement: str
    verdict: str | list[str]
    cause: str | list[str] | None = None


@dataclass(frozen=True)
class Line:
    file: str
    line: int


@dataclass(frozen=True)
class MissingTests:
    patch: str
    tests: list[str]


@dataclass(frozen=True)
class Expectation:
    about: str
    exit: list[int]
    project: str = "."
    change: str | None = None
    needs: list[str] = field(default_factory=list)
    dir: str = "."
    command: str = "run"
    args: list[str] = field(default_factory=list)
    says: list[str] = field(default_factory=list)
    mutants: list[ExpectedMutant] = field(default_factory=list)
    absent: list[Line] = field(default_factory=list)
    gate: str | None = None
    findings: dict[str, list[str]] = field(default_factory=dict)
    spared: list[str] = field(default_factory=list)
    missing_tests: MissingTests | None = None

    def needs_report(self) -> bool:
        return bool(self.mutants or self.gate or self.findings or self.missing_tests)


def read(path: Path) -> Expectation:
    try:
        keys = json.loads(path.read_text())
        keys["mutants"] = [ExpectedMutant(**mutant) for mutant in keys.get("mutants", [])]
        keys["absent"] = [Line(**line) for line in keys.get("absent", [])]
        if "missing_tests" in keys:
            keys["missing_tests"] = MissingTests(**keys["missing_tests"])
        return Expectation(**keys)
    except (TypeError, ValueError) as error:
        raise CannotRun(f"{path.name}: {error}") from error
