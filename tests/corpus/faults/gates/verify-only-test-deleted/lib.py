# @invariant no-overbooking: seats never exceed the capacity
def fits(seats, free):
    return seats <= free
