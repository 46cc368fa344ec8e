"""The binary under test."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cases import CORPUS
from .failure import CannotRun


@dataclass(frozen=True)
class Redden:
    binary: Path
    # From the command line, for every audit.
    args: list[str]


def find_binary() -> Path:
    """The one that REDDEN names, or else a debug build of this repository."""
    named = os.environ.get("REDDEN")
    if not named:
        return build()
    if not Path(named).is_file():
        raise CannotRun(f"REDDEN names {named}, which is no file")
    return Path(named).resolve()


def build() -> Path:
    command = ["cargo", "build", "--bin", "cargo-redden", "--message-format", "json-render-diagnostics"]
    built = subprocess.run(command, cwd=CORPUS.parent.parent, stdout=subprocess.PIPE, text=True, check=False)
    for line in built.stdout.splitlines():
        if executable := json.loads(line).get("executable"):
            return Path(executable)
    raise CannotRun("cargo could not build cargo-redden")
