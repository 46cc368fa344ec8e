"""The packed extension, in code-server with Chromium."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from conftest import ADULT, wait_until
from playwright.sync_api import expect, sync_playwright

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "security.workspace.trust.enabled": True,
    "security.workspace.trust.startupPrompt": "always",
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
}


@pytest.fixture
def page(root, environment, tmp_path):
    data = tmp_path / "code-server"
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(SETTINGS | {"redden.path": os.environ["REDDEN"]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Its launcher takes the first Node.js on the PATH, and it must ask no marketplace.
    own = environment | {"PATH": f"{os.environ['EDITORS']}:{environment['PATH']}", "EXTENSIONS_GALLERY": "{}"}
    program = [
        Path(os.environ["EDITORS"], "code-server"),
        "--user-data-dir",
        data,
        "--extensions-dir",
        data / "extensions",
    ]
    subprocess.run([*program, "--install-extension", os.environ["EXTENSION"]], env=own, check=True)
    flags = ["--auth", "none", "--bind-addr", f"127.0.0.1:{port}", "--disable-telemetry", "--disable-update-check"]
    server = subprocess.Popen([*program, *flags], env=own, start_new_session=True)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1100, "height": 560})
            page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
            page.goto(f"http://127.0.0.1:{port}/?folder={quote(str(root))}")
            yield page
    finally:
        # Its launcher is a shell script, which hands no signal on.
        os.killpg(server.pid, signal.SIGKILL)
        server.wait(60)


def test_the_extension_waits_for_trust_shows_a_survivor_and_accepts_it(page, root):
    expect.set_options(timeout=120_000)
    (root / "src/lib.rs").write_text(ADULT.replace("/* 🦀é */ ", ""))
    status = page.locator(".statusbar")
    trust = page.get_by_role("button", name=re.compile("Yes, I trust"))
    expect(trust).to_be_visible()
    page.wait_for_timeout(3000)
    expect(status).not_to_contain_text("redden:")
    trust.click()
    expect(status).to_contain_text("redden: nothing is judged yet")

    page.get_by_role("treeitem", name="src").click()
    page.get_by_role("treeitem", name="lib.rs").dblclick()
    line = page.locator(".view-line", has_text="17")
    line.click()
    page.keyboard.press("Control+End")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+s")
    expect(status).to_contain_text("redden: 1 survivor among 1 mutant")
    expect(page.locator(".codelens-decoration")).to_contain_text("1 mutant: 1 survived")
    line.get_by_text(">").click()
    page.keyboard.press("Control+k")
    page.keyboard.press("Control+i")
    expect(page.locator(".monaco-hover:visible")).to_contain_text("replace > with >=")
    if path := os.environ["SCREENSHOT"]:
        # A block of code is coloured a moment later.
        page.wait_for_timeout(1500)
        page.screenshot(path=path)

    page.keyboard.press("Escape")
    page.keyboard.press("Control+.")
    expect(page.get_by_text("Accept, with a reason")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Why may it survive?")).to_be_visible()
    page.keyboard.type("Nobody is 17 for long.\n")
    expect(status).to_contain_text("redden: 0 survivors")
    assert "Nobody is 17 for long." in (root / "redden-accepted.toml").read_text()
