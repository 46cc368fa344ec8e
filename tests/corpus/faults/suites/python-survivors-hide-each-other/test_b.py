import unittest

import pool


class Afterwards(unittest.TestCase):
    def test_nothing_is_lent(self):
        self.assertEqual(pool.BALANCE["lent"], 0)
