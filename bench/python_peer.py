#!/usr/bin/env python3
"""Times redden beside mutmut on a package from PyPI. Their mutants differ, so the ratio is per mutant."""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tools import Tools
from workshop import Copy, Workshop

PACKAGE, VERSION, JOBS = "inflection", "0.5.1", 2
SUITE = """[[suite]]
language = "python"
files = ["inflection/*.py"]
command = [{python}, "-m", "pytest", "-x", "-q", "test_inflection.py"]
"""
MUTMUT = """
[mutmut]
source_paths = inflection
also_copy = test_inflection.py
pytest_add_cli_args_test_selection = test_inflection.py
"""


def main(redden: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workshop, tools = Workshop(Path(scratch), JOBS), Path(scratch, "tools/bin")
        here = Copy(workshop.scratch, workshop.scratch / "cache")
        here.run([sys.executable, "-m", "venv", "tools"], (0,))
        here.run([str(tools / "pip"), "install", "pytest", "mutmut>=3,<4"], (0,))
        here.run([str(tools / "pip"), "download", "--no-deps", "--no-binary", PACKAGE, f"{PACKAGE}=={VERSION}"], (0,))

        def unpack() -> Copy:
            copy = workshop.empty(f"{PACKAGE}-{VERSION}")
            with tarfile.open(workshop.scratch / f"{copy.folder.name}.tar.gz") as archive:
                archive.extractall(copy.folder.parent)
            return copy

        copy = unpack()
        (copy.folder / "redden.toml").write_text(SUITE.format(python=json.dumps(str(tools / "python"))))
        ours = Tools(redden, peers=Path(), jobs=JOBS).audit(copy)

        copy = unpack()
        with (copy.folder / "setup.cfg").open("a") as settings:
            settings.write(MUTMUT)
        theirs = copy.run([str(tools / "mutmut"), "run", f"--max-children={JOBS}"], (0,))
        count = len(copy.run([str(tools / "mutmut"), "results", "--all=true"], (0,)).lines)
        print(f"redden: {ours.mutants} mutants in {ours.seconds:.1f} s; mutmut: {count} in {theirs.seconds:.1f} s")
        print(f"per mutant, redden takes {ours.seconds / ours.mutants / (theirs.seconds / count):.1f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "target/release/cargo-redden").resolve())
