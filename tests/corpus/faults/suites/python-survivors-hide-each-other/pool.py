BALANCE = {"lent": 0}


def take() -> None:
    BALANCE["lent"] += 1


def give() -> None:
    BALANCE["lent"] -= 1
