CAPACITY = 10


# @invariant no-overbooking: seats never exceed ten
def fits(seats):
    return seats <= CAPACITY
