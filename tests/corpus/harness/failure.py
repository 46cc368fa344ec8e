"""A case that cannot be run has failed: nothing is skipped in silence."""

import shutil


class CannotRun(Exception):
    """A tool is missing, or a case is malformed."""


def require_tools(tools: list[str]) -> None:
    for tool in tools:
        if shutil.which(tool) is None:
            raise CannotRun(f"{tool} is not on the PATH")
