import os


def warn(text):
    if os.environ.get("NO_COLOR"):
        return text
    return "\x1b[33m" + text + "\x1b[0m"
