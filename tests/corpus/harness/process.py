"""Runs one command at a time, and accounts for every process that it starts. Linux only."""

import contextlib
import ctypes
import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .failure import CannotRun

GIB = 1 << 30
LARGEST_PROCESS = 4 * GIB
# Spares the machine when redden sets no limit of its own.
MEMORY_LIMIT = 12 * GIB
# A process that was killed a moment ago needs time to go.
GRACE_SECONDS = 0.5
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Finished:
    code: int
    timed_out: bool
    output: str
    largest_process: int
    left_running: list[str]

    def misconduct(self) -> Iterator[str]:
        """What no case allows, whatever else it expects."""
        if self.timed_out:
            yield "ran past its time limit"
        elif self.left_running:
            yield f"left running: {', '.join(self.left_running)}"
        if self.largest_process > LARGEST_PROCESS:
            yield f"a process grew to {self.largest_process / GIB:.1f} GiB"

    def last_lines(self) -> str:
        return "".join(f"\n  | {line[:200]}" for line in self.output.strip().splitlines()[-12:])


def contain_descendants() -> None:
    """Caps their memory, and makes orphans our children, so that none can hide in a new session."""
    if sys.platform != "linux" or ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise CannotRun("finding the processes that a case leaves needs Linux's PR_SET_CHILD_SUBREAPER")
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = MEMORY_LIMIT if hard == resource.RLIM_INFINITY else min(hard, MEMORY_LIMIT)
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def run(command: Sequence[str | Path], folder: Path, env: Mapping[str, str], seconds: float) -> Finished:
    # A file, since a pipe stays open for as long as any descendant holds it.
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        deadline = time.monotonic() + seconds
        timer = threading.Timer(seconds, kill, [child.pid])
        timer.start()
        try:
            child.returncode, largest = wait_for(child.pid)
            timed_out = time.monotonic() >= deadline
            left_running = stragglers()
        finally:
            timer.cancel()
            end_descendants()
        log.seek(0)
        return Finished(child.returncode, timed_out, log.read().decode(errors="replace"), largest, left_running)


def wait_for(pid: int) -> tuple[int, int]:
    """Its exit code, and the size in bytes of the largest process that ended meanwhile."""
    largest = 0
    while True:
        ended, status, usage = os.wait4(-1, 0)
        largest = max(largest, usage.ru_maxrss * 1024)
        if ended == pid:
            return os.waitstatus_to_exitcode(status), largest


def stragglers() -> list[str]:
    deadline = time.monotonic() + GRACE_SECONDS
    while True:
        running = [name for pid, name in children().items() if os.waitpid(pid, os.WNOHANG)[0] == 0]
        if time.monotonic() > deadline or not children():
            return running
        time.sleep(0.02)


def end_descendants() -> None:
    # The children of each one that ends become ours in turn.
    while found := children():
        for pid in found:
            kill(pid)
            os.waitpid(pid, 0)


def kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def children() -> dict[int, str]:
    """The name of each process whose parent is this one."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            head, _, fields = (folder / "stat").read_text(errors="replace").rpartition(")")
        except OSError:
            continue
        if fields.split()[1:2] == [str(os.getpid())]:
            found[int(folder.name)] = head.partition("(")[2]
    return found
