"""Tries kills in forks of a run with no mutant, so that each killer comes after the tests before it."""

from __future__ import annotations

import contextlib
import os
import random
import select
import signal
from typing import NoReturn, TypedDict

import redden_switch

# What a fork says of its test. One that dies says nothing.
RED, GREEN = b"r", b"g"


class Trial(TypedDict):
    index: int
    test: str
    site: int
    number: int
    seconds: float
    hangs: bool


class Trials:
    def __init__(self, trials: list[Trial]) -> None:
        self.by_test: dict[str, list[Trial]] = {}
        for trial in trials:
            self.by_test.setdefault(trial["test"], []).append(trial)
        # In a fork: where it says how its test went.
        self.answers: int | None = None

    def is_in_fork(self) -> bool:
        return self.answers is not None

    def fork_at(self, test: str) -> None:
        """Returns once in each fork, which is to run the test and call `end_fork`, and then in the caller."""
        trials = self.by_test.pop(test, [])
        red = []
        for trial in trials:
            answer = self._fork(trial["site"], trial["number"], trial["seconds"])
            if self.is_in_fork():
                return
            if answer == RED or answer is None and trial["hangs"]:
                red.append(trial["index"])
            elif answer is None:
                # The test may wait for a thread, which no fork has.
                break
        if not red:
            return
        # The control comes last, so that it also finds the files that the others have left.
        if self._fork(0, 0, max(trial["seconds"] for trial in trials)) == GREEN:
            for index in red:
                redden_switch.tell({"stands": index})

    def end_fork(self, is_red: bool) -> NoReturn:
        if self.answers is not None:
            os.write(self.answers, RED if is_red else GREEN)
        os._exit(0)

    def _fork(self, site: int, number: int, seconds: float) -> bytes | None:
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
