import functools

TABLE = {}


@functools.cache
def fee():
    return 3 + 1


def load():
    TABLE.update(eur=2)


IS_EAGER = True
if IS_EAGER:
    load()
