#!/usr/bin/env python3
"""Times how long headless Chromium takes to open the report of 20,000 mutants, beside an empty page."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import scale
from tools import Tools
from workshop import Copy, Workshop


def seconds_to_open(copy: Copy, page: Path, proof: str) -> float:
    """The median of five starts of the browser, each until the page's scripts have run."""
    command = [shutil.which("chromium") or sys.exit("install chromium"), "--headless", "--dump-dom"]
    command += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    command += [f"--user-data-dir={copy.cache / 'chromium'}", page.as_uri()]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    runs = [copy.run(command, (0,)) for _ in range(5)]
    if not all(any(proof in line for _, line in ran.lines) for ran in runs):
        sys.exit(f"{page} did not come to show {proof!r}")
    return median(ran.seconds for ran in runs)


def main(redden: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Workshop(Path(scratch), jobs=2).empty("wide")
        scale.generate(copy, 20_000)
        Tools(redden, peers=Path(), jobs=2).audit(copy, "--mutators=classic")
        empty, report = copy.folder / "empty.html", copy.folder / "redden.out/index.html"
        empty.write_text("<p>empty</p>")
        floor, whole = seconds_to_open(copy, empty, "empty"), seconds_to_open(copy, report, " listed<")
        size = report.stat().st_size / 1e6
        print(f"{size:.1f} MB: {whole:.2f} s, of which {floor:.2f} s is the browser's own start")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "target/release/cargo-redden").resolve())
