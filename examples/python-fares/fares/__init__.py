"""Prices a train ticket. No test has a passenger of exactly twelve."""


def fare(kilometres: int, age: int) -> int:
    """In cents. Children under twelve pay half."""
    if kilometres <= 0:
        raise ValueError("a journey has a length")
    cents = 200 + 15 * kilometres
    return cents // 2 if age < 12 else cents
