import lib
lib.fits(2, 2)
