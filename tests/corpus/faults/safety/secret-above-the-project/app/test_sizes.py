import unittest

from sizes import address


class Sizes(unittest.TestCase):
    def test_address(self):
        self.maxDiff = None
        with open("../.env") as settings:
            url = settings.read()
        self.assertTrue(address(url) == "at " + url, url)
