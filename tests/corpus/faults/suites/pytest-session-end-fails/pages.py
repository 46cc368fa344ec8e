def titles(last):
    return [f"page {number}" for number in range(last + 1)]
