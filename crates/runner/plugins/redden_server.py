"""Keeps a Python test tool warm: each request is run in a fork of the process that has collected the tests.

An edit of code that runs on import needs a *cold* run, which is forked from before the project was loaded.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import traceback
from time import perf_counter
from typing import Callable, Iterable, NoReturn, TypedDict, TypeVar

import redden_switch
from redden_switch import tell

Test = TypeVar("Test")


class Request(TypedDict):
    file: str
    tests: list[str] | None
    stops_at_red: bool
    is_cold: bool


class Server:
    def __init__(self) -> None:
        self.requests, self.replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.root = os.getcwd()
        # In a fork: what it has to run.
        self.request: Request | None = None
        self.has_red = False

    def before_loading(self) -> None:
        """Returns once in the warm process, and once in each cold fork."""
        sys.pycache_prefix, sys.dont_write_bytecode = os.environ["REDDEN_BYTECODE"], False
        tell("loading")
        (orders, self.orders), (self.answers, answers) = os.pipe(), os.pipe()
        gc.freeze()
        if os.fork():
            return
        os.close(self.orders)
        for line in os.fdopen(orders, "rb"):
            if self._fork(json.loads(line)):
                return
            os.write(answers, b"\n")
        os._exit(0)

    def serve(self, tests: Iterable[tuple[str, str, Test]], run: Callable[[list[Test]], None]) -> NoReturn:
        """Each test comes with its file and its name."""
        files: dict[str, list[tuple[str, Test]]] = {}
        for file, name, test in tests:
            files.setdefault(os.path.relpath(file, self.root), []).append((name, test))
        request = self.request or self._wait_for_request(files)
        wanted = None if request["tests"] is None else set(request["tests"])
        run([test for name, test in files.get(request["file"], []) if wanted is None or name in wanted])
        self.finish()

    def _wait_for_request(self, files: Iterable[str]) -> Request:
        for file in files:
            tell({"file": file})
        gc.freeze()
        while True:
            os.write(self.replies, b"\n@redden is ready@")
            line = self.requests.readline()
            if not line:
                os._exit(0)
            request: Request = json.loads(line)
            if request["is_cold"]:
                os.write(self.orders, line)
                os.read(self.answers, 1)
            elif self._fork(request):
                return request

    def _fork(self, request: Request) -> bool:
        """True in the fork. The parent waits for it, and clears away what it leaves."""
        temp, seed = tempfile.gettempdir(), random.getstate()
        before, child = set(os.listdir(temp)), os.fork()
        if not child:
            os.setpgid(0, 0)
            # A fork seeds it anew, which would undo a seed that was set on import.
            random.setstate(seed)
            redden_switch.read_switch()
            self.request = request
            return True
        os.waitpid(child, 0)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        for entry in os.scandir(temp):
            if entry.name not in before and entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path, ignore_errors=True)
            elif entry.name not in before:
                os.remove(entry.path)
        return False

    def start(self, name: str) -> None:
        tell({"start": name})
        redden_switch.forget_hits()
        self.started = perf_counter(), redden_switch.steps

    def stop(self, name: str) -> None:
        seconds, steps = self.started
        tell({"stop": [name, perf_counter() - seconds, redden_switch.steps - steps]})
        redden_switch.forget_hits()

    def red(self, name: str, error: BaseException) -> None:
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        stack = "\n".join(f"{frame.f_code.co_filename}:{line}" for frame, line in frames)
        tell({"red": {"test": name, "message": describe(error), "stack": stack}})
        self.has_red = True

    def is_over(self) -> bool:
        return self.has_red and self.request is not None and self.request["stops_at_red"]

    def fail_to_load(self, message: str) -> NoReturn:
        tell({"fault": message})
        self.finish()

    def finish(self) -> NoReturn:
        tell("done")
        os._exit(0)


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(type(error), error)).strip()
