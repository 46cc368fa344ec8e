"""Writes programs as one crate, and has redden judge it."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from programs import Program
from reference import SUPPORT

# redden's exit codes for a run that gave its verdicts.
JUDGED = (0, 2, 5)


@dataclass(frozen=True)
class Mutant:
    name: str
    program: int
    edited_source: str
    verdict: str
    cause: str
    is_woven: bool


def write_crate(folder: Path, edition: str, programs: list[Program]) -> None:
    (folder / "src").mkdir(parents=True)
    package = f'[package]\nname = "generated"\nversion = "0.0.0"\nedition = "{edition}"\n'
    (folder / "Cargo.toml").write_text(f"{package}\n[lib]\ndoctest = false\n\n[workspace]\n")
    shutil.copy(SUPPORT, folder / "src")
    root = ["pub mod support;"]
    for index, program in enumerate(programs):
        (folder / f"src/p{index}.rs").write_text(program.source)
        root.append(f"pub mod p{index};")
        for serial, (call, events) in enumerate(program.tests.items()):
            observed = f'support::observe(p{index}::run, {call.a}, {call.b}, "{call.kinds}")'
            root.append(f'#[test]\nfn p{index}_{serial}() {{ assert_eq!({observed}, r#"{events}"#); }}')
    (folder / "src/lib.rs").write_text("\n".join(root) + "\n")


def judge(redden: Path, folder: Path, programs: list[Program], flags: list[str]) -> list[Mutant]:
    """The mutants that redden tried."""
    output = folder.with_name("out")
    command = [str(redden), "redden", "run", "--fresh", "-j1", "--mutators=all", "-f", "src/p*.rs", "-o", str(output)]
    settings = {"XDG_CACHE_HOME": str(folder.with_name("cache")), "RUST_BACKTRACE": "0"}
    ran = subprocess.run(
        [*command, *flags], cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    if ran.returncode not in JUDGED:
        raise RuntimeError(f"redden ended with {ran.returncode} in {folder}:\n{(ran.stdout + ran.stderr)[-2000:]}")
    mutants = []
    for entry in json.loads((output / "report.json").read_text())["mutants"]:
        if entry["verdict"] not in ("rejected", "untried"):
            program = int(Path(entry["file"]).stem.removeprefix("p"))
            source = programs[program].source
            edited = source[: entry["start"]] + entry["replacement"] + source[entry["end"] :]
            is_woven = entry["engine"] == "woven"
            mutants.append(Mutant(entry["name"], program, edited, entry["verdict"], entry["cause"], is_woven))
    return mutants
