import unittest
from paint import warn


class Paint(unittest.TestCase):
    def test_a_warning_is_yellow(self):
        self.assertEqual(warn("hm"), "\x1b[33mhm\x1b[0m")
