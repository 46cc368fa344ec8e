# @invariant small: only small sizes fit
def fits(size):
    return size < 5
