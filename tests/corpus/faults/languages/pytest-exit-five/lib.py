def has_device():
    return True
