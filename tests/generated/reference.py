"""Runs plain edits without redden. Each text is a module of its own, so many share one build."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SUPPORT = Path(__file__).with_name("support.rs")
# Of processor time, so that a busy machine makes no hang. A call that ends takes milliseconds.
TEST_SECONDS = 1
# The one lint that kills. A cap on lints would let an endless constant run for ever.
TIME_LIMIT_LINT = "long_running_const_eval"
MAIN = """
fn main() {
    let args: Vec<String> = std::env::args().collect();
    let number = |at: usize| args[at].parse::<u32>().unwrap();
    let program = PROGRAMS.iter().find(|it| it.0 == number(1)).unwrap().1;
    print!("{}", support::observe(program, number(2), number(3), &args[4]));
}
"""


@dataclass(frozen=True)
class Call:
    """A program's arguments, and the kinds of events that the test watches."""

    a: int
    b: int
    kinds: str


@dataclass(frozen=True)
class Reference:
    folder: Path
    edition: str
    # Each lint that has been an error in some build is allowed from then on.
    allowed_lints: set[str] = field(default_factory=lambda: {"warnings"})

    def build(self, sources: list[str]) -> set[int]:
        """Builds one binary, and returns the indices of the sources that compile."""
        self.folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(SUPPORT, self.folder)
        for index, source in enumerate(sources):
            (self.folder / f"m{index}.rs").write_text(source)
        kept = set(range(len(sources)))
        # An error of an early pass hides those of later ones.
        while refused := self._compile(kept):
            kept -= refused
        return kept

    def observe(self, index: int, call: Call) -> str | None:
        """The events of one call in a process of its own; `None` if it crashes or hangs."""
        command = [str(self.folder / "main"), str(index), str(call.a), str(call.b), call.kinds]
        limited = ["/bin/sh", "-c", f'ulimit -c 0; ulimit -t {TEST_SECONDS}; exec "$@"', "sh", *command]
        ran = subprocess.run(limited, capture_output=True, text=True, env={}, check=False)
        return ran.stdout if ran.returncode == 0 else None

    def _compile(self, modules: set[int]) -> set[int]:
        """Returns the modules that have errors."""
        declared = "".join(f"mod m{index};\n" for index in sorted(modules))
        table = "".join(f"({index}, m{index}::run)," for index in sorted(modules))
        programs = f"static PROGRAMS: &[(u32, fn(u32, u32) -> u32)] = &[{table}];"
        (self.folder / "main.rs").write_text(f"mod support;\n{declared}{programs}{MAIN}")
        command = ["rustc", "main.rs", f"--edition={self.edition}", "--error-format=json"]
        command += [f"--allow={lint}" for lint in sorted(self.allowed_lints)]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        said = [json.loads(line) for line in ran.stderr.splitlines() if line.startswith("{")]
        errors = [message for message in said if message["level"] == "error"]
        codes = {error["code"]["code"] for error in errors if error["code"]}
        if lints := {code for code in codes if code.islower()} - {TIME_LIMIT_LINT} - self.allowed_lints:
            self.allowed_lints.update(lints)
            return self._compile(modules)
        spans = [span for error in errors for span in error["spans"] if span["is_primary"]]
        names = [re.fullmatch(r"m(\d+)\.rs", file) for span in spans for file in files(span)]
        refused = {int(name[1]) for name in names if name}
        if ran.returncode != 0 and not refused:
            raise RuntimeError(f"rustc blames no module in {self.folder}:\n{ran.stderr[-2000:]}")
        return refused


def files(span: dict[str, Any]) -> Iterator[str]:
    """The file of an error, and that of each macro call that led there."""
    yield span["file_name"]
    if span["expansion"]:
        yield from files(span["expansion"]["span"])
