"""Cold copies of crates, and timed commands in them."""

import math
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Ran:
    seconds: float = 0
    was_cut_off: bool = False
    # Resident bytes of the command's own process, without its children.
    peak: int = 0
    # Each line of output, with the second at which it came.
    lines: list[tuple[float, str]] = field(default_factory=list)


@dataclass
class Limit:
    """A command is cut off so many seconds after it has first printed this text."""

    seconds: float
    after: str


@dataclass
class Copy:
    """A project that nothing has built, with an empty cache of its own."""

    folder: Path
    cache: Path

    def run(self, command: list[str], codes: tuple[int, ...], limit: Limit | None = None) -> Ran:
        env = {**os.environ, "XDG_CACHE_HOME": str(self.cache), "RUST_BACKTRACE": "0"}
        env.pop("CARGO_TARGET_DIR", None)
        ran, started = Ran(), time.monotonic()
        child = subprocess.Popen(
            command,
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )

        deadline = math.inf

        def watch() -> None:
            while child.returncode is None:
                ran.peak = max(ran.peak, high_water(child.pid))
                if time.monotonic() > deadline and not ran.was_cut_off:
                    ran.was_cut_off = True
                    os.killpg(child.pid, signal.SIGINT)
                time.sleep(0.05)

        threading.Thread(target=watch, daemon=True).start()
        try:
            for line in child.stdout or []:
                ran.lines.append((time.monotonic() - started, line))
                if limit and limit.after in line:
                    deadline = min(deadline, time.monotonic() + limit.seconds)
            child.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        ran.seconds = time.monotonic() - started
        if child.returncode not in codes and not ran.was_cut_off:
            said = "".join(line for _, line in ran.lines[-30:])
            sys.exit(f"{' '.join(command)} exited with {child.returncode} in {self.folder}:\n{said}")
        return ran

    def edit(self, file: str, old: str, new: str) -> None:
        path = self.folder / file
        text = path.read_text()
        if old not in text:
            sys.exit(f"{path} does not hold {old!r}")
        path.write_text(text.replace(old, new, 1))

    def cache_bytes(self) -> int:
        files = (path.lstat() for path in self.cache.rglob("*"))
        return sum({file.st_ino: file.st_blocks * 512 for file in files}.values())


@dataclass
class Workshop:
    scratch: Path
    jobs: int

    def empty(self, name: str) -> Copy:
        place = Path(tempfile.mkdtemp(dir=self.scratch))
        return Copy(place / name, place / "cache")

    def unpack(self, crate: str) -> Copy:
        """NAME-VERSION from crates.io, with its dependencies downloaded."""
        name, _, version = crate.rpartition("-")
        copy = self.empty(crate)
        Copy(self.scratch, copy.cache).run(["cargo", "info", f"{name}@{version}"], (0,))
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        with tarfile.open(next(home.glob(f"registry/cache/*/{crate}.crate"))) as archive:
            archive.extractall(copy.folder.parent)
        copy.run(["cargo", "fetch"], (0,))
        return copy

    def cargo_test(self, copy: Copy) -> float:
        return copy.run(["cargo", "test", f"-j{self.jobs}"], (0,)).seconds


def high_water(pid: int) -> int:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return 0
