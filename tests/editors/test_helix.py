"""Helix on a pseudo-terminal, with the settings of editors/helix."""

import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import termios
from pathlib import Path

from conftest import CHECKOUT, wait_until


def test_helix_shows_a_hint_after_a_save(root, environment):
    (root / ".helix").mkdir()
    shutil.copy(CHECKOUT / "editors/helix/languages.toml", root / ".helix")
    terminal, its_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 200, 0, 0))
    helix = subprocess.Popen(
        [Path(os.environ["EDITORS"], "hx"), "src/lib.rs"],
        cwd=root,
        env=environment | {"TERM": "xterm-256color"},
        stdin=its_end,
        stdout=its_end,
        stderr=its_end,
        start_new_session=True,
    )
    shown = bytearray()

    def has_shown_after(keys, words):
        os.write(terminal, keys)
        while select.select([terminal], [], [], 1)[0]:
            shown.extend(os.read(terminal, 65536))
        return words in re.sub(rb"\x1b\[[0-9;:?]*[a-zA-Z]| ", b"", bytes(shown))

    try:
        wait_until(lambda: has_shown_after(b"", b"is_adult"))
        # A save before the server has started would not be told to it.
        wait_until(lambda: has_shown_after(b":w\r", b"written") and (root / "redden.out").exists())
        wait_until(lambda: has_shown_after(b"]d", b"replace>with>=inis_adult"))
    finally:
        helix.terminate()
        helix.wait(60)
