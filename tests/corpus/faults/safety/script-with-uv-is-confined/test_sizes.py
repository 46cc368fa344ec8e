import unittest

from sizes import double


class Sizes(unittest.TestCase):
    def test_double(self):
        self.assertEqual(double(3), 6)
