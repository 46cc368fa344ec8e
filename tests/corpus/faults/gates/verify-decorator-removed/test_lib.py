import lib
a = [1]
lib.wipe("admin", a)
assert a == []
