def refund(paid, used):
    if used > paid:
        raise ValueError(used)
    return paid - used
