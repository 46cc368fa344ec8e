_items = []


def reset():
    _items.clear()


def add(item):
    _items.append(item)
    return len(_items)
