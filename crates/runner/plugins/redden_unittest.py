"""Takes the place of `python -m unittest`, with the same arguments."""

from __future__ import annotations

import doctest
import sys
import unittest
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from redden_server import Server, describe
from redden_switch import tell

server = Server()


class Result(unittest.TestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        server.start(test.id())

    def stopTest(self, test: unittest.TestCase) -> None:
        server.stop(test.id())
        self.shouldStop = server.is_over()

    def addSuccess(self, test: unittest.TestCase) -> None:
        tell({"green": test.id()})

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        server.red(test.id(), err[1])

    addError = addFailure

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            server.red(test.id(), err[1])

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        server.red(test.id(), AssertionError("it passed, and is expected to fail"))


class Loader(unittest.TestLoader):
    def __init__(self) -> None:
        super().__init__()
        self.modules: list[str] = []

    def loadTestsFromModule(self, module: ModuleType, *args: Any, **options: Any) -> unittest.TestSuite:
        if module.__file__ and not module.__file__.endswith("__init__.py"):
            self.modules.append(module.__file__)
        return super().loadTestsFromModule(module, *args, **options)


class Program(unittest.TestProgram):
    def runTests(self) -> None:
        if loader.errors:
            server.fail_to_load(str(loader.errors[0]).strip().splitlines()[-1])
        sys.excepthook = sys.__excepthook__
        # As the tool's own runner does, since tests may count warnings.
        if not sys.warnoptions:
            warnings.simplefilter("default")
        tests = ((file_of(it), it.id(), it) for it in cases(vars(self)["test"]))
        server.serve(loader.modules, tests, run)


def run(tests: list[unittest.TestCase]) -> None:
    unittest.TestSuite(tests).run(Result())


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def file_of(test: unittest.TestCase) -> str:
    if isinstance(test, doctest.DocTestCase):
        return str(vars(test)["_dt_test"].filename)
    return str(sys.modules[type(test).__module__].__file__)


loader = Loader()
server.before_loading()
# What a named module raises on import is not caught by unittest.
sys.excepthook = lambda _kind, error, _trace: server.fail_to_load(describe(error))
Program(module=None, testLoader=loader)
