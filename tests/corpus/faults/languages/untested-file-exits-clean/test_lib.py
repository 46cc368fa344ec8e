import lib
assert lib.one() == 1
