"""Finds cases. A case is a folder that holds an `expect.json` or a `check.sh`."""

from collections.abc import Iterator
from pathlib import Path

from .failure import CannotRun

CORPUS = Path(__file__).resolve().parent.parent
EXPECTATION = "expect.json"
SCRIPT = "check.sh"


def choose(words: list[str]) -> list[Path]:
    """The cases under each folder, which is named from the corpus or else from the current folder."""
    chosen: list[Path] = []
    for word in words or [str(CORPUS)]:
        folder = Path(word) if word.startswith(".") or not (CORPUS / word).is_dir() else CORPUS / word
        found = list(under(folder.resolve()))
        if not found:
            raise CannotRun(f"no {EXPECTATION} or {SCRIPT} under {word}")
        chosen += [case for case in found if case not in chosen]
    return chosen


def under(folder: Path) -> Iterator[Path]:
    markers = [marker for marker in (EXPECTATION, SCRIPT) if (folder / marker).is_file()]
    if len(markers) > 1:
        raise CannotRun(f"{name(folder)} has both {EXPECTATION} and {SCRIPT}")
    if markers:
        yield folder
    else:
        for inner in sorted(folder.glob("*/")):
            yield from under(inner)


def is_slow(case: Path) -> bool:
    return (case / "slow").is_file()


def name(case: Path) -> str:
    return str(case.relative_to(CORPUS) if case.is_relative_to(CORPUS) else case)
