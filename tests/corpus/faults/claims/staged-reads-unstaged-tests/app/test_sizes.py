import unittest

from sizes import fits


class Sizes(unittest.TestCase):
    def test_vectors(self):
        with open("../vectors.txt") as vectors:
            for size, expected in map(str.split, vectors):
                self.assertEqual(str(fits(int(size))), expected)
