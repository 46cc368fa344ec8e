"""The temporary copy in which a case runs."""

import contextlib
import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import process
from .failure import CannotRun

# Git needs an author, and a contributor's own hooks or signing must not reach a case.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Example",
    "GIT_AUTHOR_EMAIL": "example@example.invalid",
    "GIT_COMMITTER_NAME": "Example",
    "GIT_COMMITTER_EMAIL": "example@example.invalid",
}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="redden-corpus-") as folder:
        yield Path(folder).resolve()


class WorkCopy:
    def __init__(self, project: Path, scratch: Path) -> None:
        if not project.is_dir():
            raise CannotRun(f"{project} is no folder")
        self.root = scratch / "tree"
        self.env = {**GIT_ENV, "XDG_CACHE_HOME": str(scratch / "cache")}
        shutil.copytree(project, self.root, symlinks=True)
        for path in [self.root, *self.root.rglob("*")]:
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
        # Under its real name it would hide files from this repository's git.
        for ignore in list(self.root.rglob("dot-gitignore")):
            ignore.rename(ignore.with_name(".gitignore"))
        if (self.root / "setup.sh").exists():
            self.prepare(["bash", "setup.sh"])

    def apply(self, patch: Path) -> None:
        self.prepare(["git", "apply", patch])

    def commit_on_a_branch(self, patch: Path) -> None:
        """Leaves the project as it was on `main`, and the patch on a branch that is checked out."""
        self.prepare(["git", "init", "--initial-branch", "main"])
        self.commit("base")
        self.prepare(["git", "switch", "--create", "change"])
        self.apply(patch)
        self.commit("change")

    def commit(self, message: str) -> None:
        self.prepare(["git", "add", "--all"])
        self.prepare(["git", "commit", "--message", message])

    def prepare(self, command: Sequence[str | Path]) -> None:
        finished = process.run(command, self.root, self.env, seconds=120)
        if finished.code != 0:
            raise CannotRun(f"`{' '.join(map(str, command))}` ended with {finished.code}{finished.last_lines()}")

    def fingerprint(self) -> dict[str, str]:
        """The user's files by content. Cargo may write a lock file, and git its own folder."""
        files = {}
        for path in self.root.rglob("*"):
            relative = path.relative_to(self.root)
            if path.is_file() and path.name != "Cargo.lock" and ".git" not in relative.parts:
                files[str(relative)] = hashlib.sha256(path.read_bytes()).hexdigest()
        return files
