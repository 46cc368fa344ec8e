import unittest

from trace_file import finish


class Finish(unittest.TestCase):
    def test_finishes(self) -> None:
        self.assertTrue(finish(False))
