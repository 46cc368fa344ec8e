import unittest, lib
class T(unittest.TestCase):
    def test_length(self): len(lib.pair())
