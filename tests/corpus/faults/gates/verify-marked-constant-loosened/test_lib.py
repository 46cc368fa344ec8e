import lib
assert lib.fits(5) is True
assert lib.fits(20) is False
