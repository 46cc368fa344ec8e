# With a step of 3 the second test is red alone, and also after a first test that has run with no mutant. Under the
# user's command both tests have the edit, and 6 is even: the mutant survives.
. "$CORPUS/lib.sh"
need python3

put lib.py << 'END'
count = 0
def next_even():
    global count
    count += 2
    return count
END
put test_a.py << 'END'
import unittest, lib
class A(unittest.TestCase):
    def test_a(self): self.assertGreater(lib.next_even(), 0)
END
put test_b.py << 'END'
import unittest, lib
class B(unittest.TestCase):
    def test_b(self): self.assertEqual(lib.next_even() % 2, 0)
END
put redden.toml << 'END'
[[suite]]
language = "python"
files = ["lib.py"]
command = ["python3", "-m", "unittest"]
END
exits 2 audit --mutators integer --recheck 0 -F 'in next_even'
agree "$(verdict '2 with 3')" survived
