import unittest
class T(unittest.TestCase):
    def test_other(self): pass
