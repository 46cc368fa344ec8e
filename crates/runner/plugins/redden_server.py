"""Keeps a Python test tool warm: each request is run in a fork of the process that has collected the tests.

An edit of code that runs on import needs a *cold* run, which is forked from before the project was loaded.
"""

from __future__ import annotations

import contextlib
import gc
import itertools
import json
import os
import random
import shutil
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter
from typing import NoReturn, TypedDict, TypeVar

import redden_switch
from redden_switch import tell
from redden_trials import Trial, Trials

READY = b"\n@redden is ready@"
# What the warm process hears of a cold fork.
WAITING, ENDED = b"w", b"e"
Test = TypeVar("Test")


class Request(TypedDict):
    # None is the whole suite in its own order, until all of `tests` have run.
    file: str | None
    tests: list[str] | None
    stops_at_red: bool
    # The tests whose red stops nothing, since they are red with no mutant too.
    red_anyway: list[str]
    is_cold: bool
    trials: list[Trial]


class Server:
    def __init__(self) -> None:
        self.requests, self.replies, self.ready = os.dup(0), os.dup(1), READY
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.root = os.getcwd()
        # The folder that redden has made. Any other that the tests choose may hold the files of others.
        self.temp = os.environ["REDDEN_TEMP"]
        # In a fork: what it has to run.
        self.request: Request | None = None
        self.has_red = False
        self.trials = Trials([])
        self.orders = 0
        # In the warm process: the file and the switch that a waiting cold fork has loaded.
        self.loaded: tuple[str | None, list[int]] | None = None

    def before_loading(self) -> None:
        """Returns once in the warm process, and once in each cold fork.

        It may be called again. While no woven code has run, cold forks then start from that later point.
        """
        if self.request or self.orders and redden_switch.steps:
            return
        if self.orders:
            os.write(self.orders, b"\n")
        sys.pycache_prefix, sys.dont_write_bytecode = os.environ["REDDEN_BYTECODE"], False
        tell("loading")
        (orders, self.orders), (self.answers, answers) = os.pipe(), os.pipe()
        gc.freeze()
        if os.fork():
            return
        os.close(self.orders)
        self.requests, self.replies, self.ready = orders, answers, WAITING
        while not self._fork(self._next_request()):
            os.write(answers, ENDED)

    def serve(self, modules: Iterable[str], tests: Iterable[tuple[str, str, Test]], run: Callable[[list[Test]], None]) -> NoReturn:
        """Each test comes with its file and its name. A module with no test may get some from an edit."""
        files: dict[str, list[tuple[str, Test]]] = {os.path.relpath(it, self.root): [] for it in modules}
        in_order = []
        for file, of_file in itertools.groupby(tests, key=lambda it: it[0]):
            named = [(name, test) for _, name, test in of_file]
            in_order += named
            files.setdefault(os.path.relpath(file, self.root), []).extend(named)
        gc.freeze()
        request = self.request
        is_warm = request is None
        if is_warm:
            for file in files:
                tell({"file": file})
        while True:
            if request and request["is_cold"] and is_warm:
                self._pass_on(request)
            elif request and self._fork(request):
                wanted = request["file"]
                run(as_far_as(request, in_order) if wanted is None else requested(request, files.get(wanted, [])))
                self.finish()
            os.write(self.replies, self.ready)
            request = self._next_request()

    def _next_request(self) -> Request:
        """An empty line, or none, ends this process."""
        line = b""
        while not line.endswith(b"\n"):
            line += os.read(self.requests, 1 << 16) or b"\n"
        if line == b"\n":
            os._exit(0)
        request: Request = json.loads(line)
        return request

    def _pass_on(self, request: Request) -> None:
        """A cold fork serves for as long as the file and the edit stay the same."""
        wanted = request["file"], redden_switch.setting()
        if self.loaded not in (None, wanted):
            # An empty line ends the fork that has loaded something else.
            os.write(self.orders, b"\n")
            os.read(self.answers, 1)
        os.write(self.orders, f"{json.dumps(request)}\n".encode())
        self.loaded = wanted if os.read(self.answers, 1) == WAITING else None

    def _fork(self, request: Request) -> bool:
        """True in the fork. The parent waits for it, and undoes what it has left."""
        seed = random.getstate()
        before = contents(self.temp)
        child = os.fork()
        if not child:
            os.setpgid(0, 0)
            # A fork seeds it anew, which would undo a seed that was set on import.
            random.setstate(seed)
            redden_switch.read_switch()
            self.request = request
            self.trials = Trials(request["trials"])
            return True
        os.waitpid(child, 0)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        put_back(self.temp, before)
        return False

    def start(self, name: str) -> None:
        # After a red that no mutant has caused, this is no longer the run that the user has.
        if not self.has_red:
            self.trials.fork_at(name)
        tell({"start": name})
        redden_switch.forget_hits()
        self.started = perf_counter(), redden_switch.steps

    def stop(self, name: str) -> None:
        if self.trials.is_in_fork() and (self.has_red or name == self.trials.last_test):
            self.trials.end_fork(self.has_red)
        seconds, steps = self.started
        tell({"stop": [name, perf_counter() - seconds, redden_switch.steps - steps]})
        redden_switch.forget_hits()

    def red(self, name: str, error: BaseException) -> None:
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        stack = "\n".join(f"{frame.f_code.co_filename}:{line}" for frame, line in frames)
        tell({"red": {"test": name, "message": describe(error), "stack": stack}})
        self.has_red |= self.request is None or name not in self.request["red_anyway"]

    def is_over(self) -> bool:
        return self.trials.are_over() or self.has_red and self.request is not None and self.request["stops_at_red"]

    def fail_to_load(self, message: str) -> NoReturn:
        tell({"fault": message})
        self.finish()

    def finish(self) -> NoReturn:
        tell("done")
        os._exit(0)


def requested(request: Request, tests: list[tuple[str, Test]]) -> list[Test]:
    wanted = None if request["tests"] is None else set(request["tests"])
    return [test for name, test in tests if wanted is None or name in wanted]


def as_far_as(request: Request, tests: list[tuple[str, Test]]) -> list[Test]:
    """Every test up to the last one that is asked for."""
    wanted = set(request["tests"] or [])
    last = max((at for at, (name, _) in enumerate(tests) if name in wanted), default=len(tests))
    return [test for _, test in tests[: last + 1]]


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(type(error), error)).strip()


def contents(folder: str) -> dict[Path, bytes | None]:
    """Only a file has bytes."""
    return {it: it.read_bytes() if it.is_file() else None for it in Path(folder).rglob("*")}


def put_back(folder: str, before: dict[Path, bytes | None]) -> None:
    for parent in [Path(folder), *filter(Path.is_dir, before)]:
        for new in set(parent.iterdir()).difference(before):
            if new.is_dir() and not new.is_symlink():
                shutil.rmtree(new, ignore_errors=True)
            else:
                new.unlink()
    for path, held in before.items():
        if held is None and not os.path.lexists(path):
            path.mkdir()
        elif held is not None and (not path.is_file() or path.read_bytes() != held):
            path.write_bytes(held)
