import new, old
assert old.triple(5) == 15
