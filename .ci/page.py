"""Uses the report's page in headless Chromium: page.py OUT [SCREENSHOT], after an audit of examples/queue."""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright


def main(out: Path, screenshots: list[str]) -> None:
    mutants = json.loads((out / "report.json").read_text())["mutants"]
    survivors = [mutant for mutant in mutants if mutant["verdict"] == "survived"]
    killed = [mutant for mutant in mutants if mutant["verdict"] == "killed-by-test"]
    address = (out / "index.html").resolve().as_uri()
    errors: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 680})
        page.on("console", lambda said: errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(address)
        matches = page.locator("#matches")
        expect(matches).to_contain_text(f"{len(survivors)} listed")
        page.check("[name=killed-by-test]")
        expect(matches).to_contain_text(f"{len(survivors) + len(killed)} listed")
        page.uncheck("[name=killed-by-test]")
        page.fill("#search", survivors[0]["id"])
        expect(matches).to_have_text("1 listed")
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{address}#{survivors[0]['id']}")

        page.goto("about:blank")
        page.goto(f"{address}#{killed[0]['id']}")
        expect(page.locator("#view")).to_contain_text(killed[0]["killed_by"][0]["test"])
        page.keyboard.press("j")
        assert page.url.rpartition("#")[2] in [mutant["id"] for mutant in survivors], page.url
        for path in screenshots:
            page.screenshot(path=path)
    assert not errors, errors


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
