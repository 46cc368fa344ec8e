(newer := None)


def first(items):
    return items[0 * 3]
