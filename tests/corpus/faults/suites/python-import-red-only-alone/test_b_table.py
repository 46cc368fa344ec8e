import unittest

import rates


class Rates(unittest.TestCase):
    def test_the_euro(self):
        self.assertEqual(rates.TABLE.get("eur"), 2)

    def test_the_fee(self):
        self.assertEqual(rates.fee(), 4)
