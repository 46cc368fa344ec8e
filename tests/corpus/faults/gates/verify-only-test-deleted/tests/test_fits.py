import unittest, lib
class T(unittest.TestCase):
    def test_fits(self):
        self.assertIs(lib.fits(2, 2), True)
        self.assertIs(lib.fits(3, 2), False)
