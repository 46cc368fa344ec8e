import lib
# INV-07
def test_inv_07():
    assert lib.fits(2, 2) is True and lib.fits(3, 2) is False
test_inv_07()
