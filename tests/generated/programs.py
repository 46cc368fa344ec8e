"""Whole programs, and tests that pin what each of them does."""

import itertools
from dataclasses import dataclass
from random import Random

from expressions import Scope, number
from reference import Call, Reference
from statements import statement

# A test that sees everything kills nearly every mutant, which would hide a wrong reason.
WATCHED_KINDS = ["vpdnsl", "vpdnsl", "vp", "pdl", "pdnl", "psl"]


@dataclass(frozen=True)
class Program:
    """A module with `pub fn run(a: u32, b: u32) -> u32`, and what each test's call must give."""

    source: str
    tests: dict[Call, str]


def source(random: Random) -> str:
    scope = Scope(random, itertools.count(1), ["a", "b"])
    body = [statement(scope) for _ in range(random.randint(1, 3))]
    body.append(number(scope, random.randint(0, 1)))
    function = "pub fn run(a: u32, b: u32) -> u32 {\n" + "".join(f"    {line}\n" for line in body) + "}"
    return "\n\n".join(["use crate::support::*;", *scope.items, function]) + "\n"


def generate(random: Random, count: int, reference: Reference) -> list[Program]:
    """Up to `count` programs: the few that the compiler refuses are left out."""
    sources = [source(random) for _ in range(count)]
    built = reference.build(sources)
    programs = []
    for index, text in enumerate(sources):
        kinds = random.choice(WATCHED_KINDS)
        calls = [Call(random.randint(0, 6), random.randint(0, 6), kinds) for _ in range(random.randint(1, 3))]
        if index in built:
            seen = {call: reference.observe(index, call) for call in calls}
            programs.append(Program(text, {call: events for call, events in seen.items() if events is not None}))
    if len(programs) < count // 2:
        raise RuntimeError(f"only {len(programs)} of {count} programs compile in {reference.folder}")
    return programs
