def pair():
    return [1, 2]
