def fits(seats, free):
    return seats <= free
