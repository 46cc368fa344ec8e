"""A case with a `check.sh`, which starts in a copy of its folder and exits 0 if redden did right."""

from collections.abc import Iterator
from pathlib import Path

from . import process
from .cases import CORPUS, SCRIPT
from .redden import Redden
from .work_copy import WorkCopy

SECONDS = 600
# What `cannot_run` in lib.sh exits with.
CANNOT_RUN = 99


def check(case: Path, scratch: Path, redden: Redden) -> Iterator[str]:
    copy = WorkCopy(case, scratch)
    env = {**copy.env, "CORPUS": str(CORPUS), "REDDEN": str(redden.binary)}
    finished = process.run(["bash", case / SCRIPT, *redden.args], copy.root, env, SECONDS)
    yield from finished.misconduct()
    if finished.code == CANNOT_RUN:
        yield f"could not run:{finished.last_lines()}"
    elif finished.code != 0:
        yield f"{SCRIPT} ended with {finished.code}{finished.last_lines()}"
