"""Tries kills in forks of a run with no mutant. A fork is made before the first test that reaches its edit."""

from __future__ import annotations

import contextlib
import os
import random
import select
import signal
from time import perf_counter
from typing import NoReturn, TypedDict

import redden_switch

# What a fork says of its tests. One that dies says nothing.
RED, GREEN = b"r", b"g"


class Trial(TypedDict):
    index: int
    first_test: str
    killer: str
    site: int
    number: int
    seconds: float
    hangs: bool


class Trials:
    def __init__(self, trials: list[Trial]) -> None:
        """Those with the same first test come in the order of their killers."""
        self.has_any = bool(trials)
        self.by_test: dict[str, list[Trial]] = {}
        for trial in trials:
            self.by_test.setdefault(trial["first_test"], []).append(trial)
        # In a fork: where it says how its tests went, and the last that it has to run.
        self.answers: int | None = None
        self.last_test: str | None = None

    def is_in_fork(self) -> bool:
        return self.answers is not None

    def are_over(self) -> bool:
        return self.has_any and not self.by_test and not self.is_in_fork()

    def fork_at(self, test: str) -> None:
        """Returns once in each fork, which is to run tests and call `end_fork`, and then in the caller."""
        if self.is_in_fork():
            return
        red = []
        for trial in self.by_test.pop(test, []):
            answer = self._fork(trial["site"], trial["number"], trial["killer"], trial["seconds"])
            if self.is_in_fork():
                return
            if answer == RED or answer is None and trial["hangs"]:
                red.append((trial, answer))
            elif answer is None:
                # A test may wait for a thread, which no fork has.
                break
        if not red:
            return
        # The control comes last, so that it also finds the files that the others have left.
        began = perf_counter()
        if self._fork(0, 0, red[-1][0]["killer"], max(trial["seconds"] for trial, _ in red)) != GREEN:
            return
        usual_seconds = perf_counter() - began
        for trial, answer in red:
            if answer == RED or usual_seconds < trial["seconds"]:
                redden_switch.tell({"stands": trial["index"]})

    def end_fork(self, is_red: bool) -> NoReturn:
        if self.answers is not None:
            os.write(self.answers, RED if is_red else GREEN)
        os._exit(0)

    def _fork(self, site: int, number: int, last_test: str, seconds: float) -> bytes | None:
        """What the fork has said. It is None if the time ran out, and in the fork itself."""
        reading, writing = os.pipe()
        seed = random.getstate()
        redden_switch.write_switch(site, number)
        child = os.fork()
        if not child:
            os.setpgid(0, 0)
            random.setstate(seed)
            redden_switch.read_switch()
            self.answers = writing
            self.last_test = last_test
            return None
        os.close(writing)
        has_answered = select.select([reading], [], [], seconds)[0]
        answer = os.read(reading, 1) if has_answered else None
        os.close(reading)
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(OSError):
                kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        redden_switch.write_switch(0, 0)
        return answer
