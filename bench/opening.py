#!/usr/bin/env python3
"""Times how long headless Chromium takes to open the report of 20,000 mutants, beside a small one.

It needs the Python package playwright.
"""


import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import scale
from playwright.sync_api import sync_playwright
from tools import Tools
from workshop import Workshop


def seconds_to_open(page: Path) -> float:
    """The median of five new tabs, each until the first survivor is on show."""
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            tab, started = browser.new_page(), time.monotonic()
            tab.goto(page.as_uri())
            tab.wait_for_selector("#results .card")
            seconds.append(time.monotonic() - started)
            tab.close()
    return median(seconds)


def main(redden: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for mutants in [1_000, 20_000]:
            copy = Workshop(Path(scratch), jobs=2).empty("wide")
            scale.generate(copy, mutants)
            Tools(redden, peers=Path(), jobs=2).audit(copy, "--mutators=classic")
            page = copy.folder / "redden.out/index.html"
            print(f"{mutants:,} mutants, {page.stat().st_size / 1e6:.1f} MB: {seconds_to_open(page):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "target/release/cargo-redden").resolve())
