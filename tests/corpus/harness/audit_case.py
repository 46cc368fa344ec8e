"""A case with an `expect.json`: one command of redden on a copy of a project."""

import json
from collections.abc import Generator, Iterator
from pathlib import Path

from . import expectation, process, report
from .cases import EXPECTATION
from .expectation import Expectation
from .failure import require_tools
from .redden import Redden
from .report import Report
from .work_copy import WorkCopy

SECONDS = 300


def check(case: Path, scratch: Path, redden: Redden) -> Iterator[str]:
    expected = expectation.read(case / EXPECTATION)
    require_tools(expected.needs)
    copy = WorkCopy(case / expected.project, scratch)
    if expected.change:
        copy.commit_on_a_branch(case / expected.change)

    first = yield from audit(copy, scratch / "out", expected, redden)
    if first is None:
        return
    yield from report.compare(first, expected)

    if missing := expected.missing_tests:
        copy.apply(case / missing.patch)
        second = yield from audit(copy, scratch / "out-with-missing-tests", expected, redden)
        if second is not None:
            yield from report.arithmetic(second)
            yield from report.blind_spots(first, second, missing.tests)


def audit(copy: WorkCopy, out: Path, expected: Expectation, redden: Redden) -> Generator[str, None, Report | None]:
    """Yields what falls short in the run itself, and returns its report if there is one to compare."""
    before = copy.fingerprint()
    folder = copy.root / expected.dir
    finished = process.run(command_line(folder, out, expected, redden), folder, copy.env, SECONDS)
    yield from finished.misconduct()
    if changed := {name for name, _ in before.items() ^ copy.fingerprint().items()}:
        yield f"changed the user's files: {', '.join(sorted(changed)[:8])}"
    for text in expected.says:
        if text not in finished.output:
            yield f"the output does not say {text!r}"
    if finished.code not in expected.exit:
        yield f"exit {finished.code}, expected one of {expected.exit}{finished.last_lines()}"
    try:
        written: Report = json.loads((out / "report.json").read_text())
    except FileNotFoundError:
        if expected.needs_report():
            yield "wrote no report.json"
        return None
    except ValueError as error:
        yield f"report.json is not JSON: {error}"
        return None
    return written


def command_line(folder: Path, out: Path, expected: Expectation, redden: Redden) -> list[str | Path]:
    given = [*redden.args, *expected.args]
    line: list[str | Path] = [redden.binary, "redden", expected.command, "-o", out]
    if "-j" not in given:
        line += ["-j", "2"]
    if expected.command == "run":
        line += ["-d", folder] if "--fresh" in given else ["-d", folder, "--fresh"]
        # The classic set is small and does not grow, so a new mutator changes no exit code here.
        if "--mutators" not in given:
            line += ["--mutators", "classic"]
    return [*line, *given]
