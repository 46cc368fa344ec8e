"""What woven Python asks at each site. It finds its files beside itself, so that a child process needs no variable."""

from __future__ import annotations

import builtins
import sys
from json import dumps
from os import O_APPEND, O_WRONLY, environ, path, write
from os import open as open_descriptor

FOLDER = path.dirname(__file__)
STEPS_PER_REPORT = 1 << 16
# Where the launcher looks for the count in its map.
STEPS_OFFSET = 8

_log = open_descriptor(path.join(FOLDER, "log"), O_WRONLY | O_APPEND)
_map = environ.get("REDDEN_MAP")
# A quiet site runs its own code without a call.
_quiet: list[bool] = []
_seen: set[int] = set()
_site = _number = _is_counting = steps = 0


def tell(event: object) -> None:
    write(_log, dumps(event).encode() + b"\n")


def setting() -> list[int]:
    with open(path.join(FOLDER, "switch"), "rb") as file:
        return [int(it) for it in file.read().split()]


def write_switch(site: int, number: int) -> None:
    """In the file, so that a process which a test starts has the same edit on."""
    with open(path.join(FOLDER, "switch"), "r+b") as file:
        file.write(b"%d %d %d 0" % (len(_quiet), site, number))
        file.truncate()


def read_switch() -> None:
    global _site, _number, _is_counting, steps
    count, _site, _number, _is_counting = setting()
    _quiet[:], steps = [False] * count, 0
    _seen.clear()


def forget_hits() -> None:
    """In the baseline each test tells of its sites anew."""
    if _is_counting:
        _seen.clear()


def at(site: int) -> int:
    """The number of the edit that is on at this site, or 0."""
    global steps
    steps += 1
    if site not in _seen:
        _seen.add(site)
        write(_log, b'{"hit":%d}\n' % site)
        _quiet[site] = site != _site and not _is_counting
    if not steps % STEPS_PER_REPORT and _map:
        with open(_map, "r+b") as file:
            file.seek(STEPS_OFFSET)
            file.write(steps.to_bytes(8, sys.byteorder))
    return _number if site == _site else 0


read_switch()
# Not in the woven modules, whose names a test may list.
vars(builtins).update(_redden_quiet=_quiet, _redden_at=at)
