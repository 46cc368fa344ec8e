import os
from pathlib import Path


def finish(is_verbose: bool) -> bool:
    try:
        if is_verbose:
            Path(os.environ["XDG_STATE_HOME"], "last-run").write_text("done")
    except OSError:
        return False
    return True
