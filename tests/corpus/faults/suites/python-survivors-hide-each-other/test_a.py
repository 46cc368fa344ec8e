import unittest

import pool


class Borrowing(unittest.TestCase):
    def test_borrows(self):
        pool.take()
        pool.give()
