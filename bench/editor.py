#!/usr/bin/env python3
"""Times `lsp` from a save to the edited function's verdicts, beside an incremental `cargo test` of the same edit.

It then shows that the server is idle between saves, and what its memory does over many saves of a small crate.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from lsp_client import Editor
from measure import EDITS
from present import megabytes, seconds, table, times
from workshop import Copy, Workshop

CRATES = ["semver-1.0.26", "hexyl-0.17.0"]
IDLE_SECONDS = 10


def start(redden: Path, copy: Copy, jobs: int) -> Editor:
    environment = {**os.environ, "XDG_CACHE_HOME": str(copy.cache)}
    editor = Editor([str(redden), "lsp", f"-j{jobs}"], copy.folder.resolve(), environment)
    editor.wait_until_idle()
    return editor


def time_a_save(editor: Editor, file: str, text: str, line: int) -> tuple[float, float]:
    """The seconds until the counts of the function round the line are what they are in the end, and until the end."""
    started = time.monotonic()
    editor.save(file, text)
    editor.wait_until_judging()
    seen = []
    while editor.status == "judging":
        editor.wait_for(lambda it: it.get("method") in ("workspace/codeLens/refresh", "$/redden/status"))
        lenses = editor.lenses(file)
        seen.append((time.monotonic() - started, lenses[max(it for it in lenses if it <= line)]))
    end, last = seen[-1]
    if "stale" in last or "survivor" not in editor.status:
        raise RuntimeError(f"the save was not judged: {editor.status}")
    changes = [at for at, (_, counts) in enumerate(seen) if counts != last]
    return seen[changes[-1] + 1][0], end


def of_a_crate(workshop: Workshop, redden: Path, name: str, saves: int) -> list[str]:
    ours, floor = workshop.unpack(name), workshop.unpack(name)
    file, old, _ = EDITS[name]["function"]
    original = (ours.folder / file).read_text()
    line = original[: original.index(old)].count("\n")
    workshop.cargo_test(floor)
    editor = start(redden, ours, workshop.jobs)
    editor.save_and_wait(file, original)
    tests, own, whole = [], [], []
    for number in range(saves):
        # Each text is new, so that no earlier verdict of the function can be reused.
        text = original.replace(old, f"let _edit_{number} = (); {old}", 1)
        (floor.folder / file).write_text(text)
        tests.append(workshop.cargo_test(floor))
        first, end = time_a_save(editor, file, text, line)
        own.append(first)
        whole.append(end)
    editor.close()
    test, first, end = map(statistics.median, [tests, own, whole])
    return [name, seconds(test), seconds(first), times(first / test), seconds(end)]


def ticks_and_memory(editor: Editor) -> tuple[int, int]:
    fields = Path(f"/proc/{editor.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]) + int(fields[12]), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")


def of_many_saves(workshop: Workshop, redden: Path, saves: int) -> None:
    copy = workshop.empty("tiny")
    (copy.folder / "src").mkdir(parents=True)
    (copy.folder / "Cargo.toml").write_text('[package]\nname = "tiny"\nedition = "2021"\n[lib]\ndoctest = false\n')
    (copy.folder / "src/lib.rs").write_text("")
    editor = start(redden, copy, workshop.jobs)
    sizes = []
    for number in range(saves):
        code = f"pub fn is_big(n: u32) -> bool {{ n > {number + 5} }}\n#[test] fn small() {{ assert!(!is_big(1)); }}\n"
        editor.save_and_wait("src/lib.rs", code)
        sizes.append(ticks_and_memory(editor)[1])
    quarters = [megabytes(max(sizes[saves * at // 4 : saves * (at + 1) // 4])) for at in range(4)]
    print(f"The most memory in each quarter of {saves} saves: {', '.join(quarters)}.")
    time.sleep(1)
    before = ticks_and_memory(editor)[0]
    time.sleep(IDLE_SECONDS)
    print(f"Idle for {IDLE_SECONDS} s, it used {ticks_and_memory(editor)[0] - before} ticks of processor time.")
    editor.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--redden", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--timed-saves", type=int, default=3)
    parser.add_argument("--saves", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workshop = Workshop(Path(scratch), args.jobs)
        rows = [of_a_crate(workshop, args.redden.resolve(), name, args.timed_saves) for name in CRATES]
        print(table("crate | `cargo test` | the edited function's verdicts | ratio | all verdicts", rows), flush=True)
        of_many_saves(workshop, args.redden.resolve(), args.saves)


if __name__ == "__main__":
    main()
