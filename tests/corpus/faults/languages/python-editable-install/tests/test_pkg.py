import unittest, pkg
class T(unittest.TestCase):
    def test_it(self): self.assertEqual(pkg.double(3), 6)
