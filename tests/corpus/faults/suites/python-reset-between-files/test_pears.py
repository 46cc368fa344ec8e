import unittest, cart


class Cart(unittest.TestCase):
    def setUp(self):
        cart.reset()

    def test_first(self):
        self.assertEqual(cart.add("pears"), 1)
