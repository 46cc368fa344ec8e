"""How each tool is run, and what is read from its results."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from workshop import Copy, Limit, Ran

PEERS = ["cargo-mutants@27.1.0", "cargo-gamma@^0.4"]
UNITS = {"s": 1, "min": 60, "h": 3600}


@dataclass
class Audit:
    seconds: float
    mutants: int
    # Those that a test killed or that survived.
    judged: int
    plain: int
    launches: int
    phases: dict[str, float]
    peak: int
    disk: int
    # Each estimate of the time left, as a multiple of the time that was left.
    estimates: list[float]


@dataclass
class Mutants:
    seconds: float
    timeout_seconds: float
    # More than 1 makes it an estimate.
    shards: int


@dataclass
class Gamma:
    seconds_per_mutant: float
    # It was cut off while testing.
    is_estimate: bool


@dataclass
class Tools:
    redden: Path
    peers: Path
    jobs: int
    # Where the results of each audit are copied, in a numbered folder, to be profiled.
    keep: Path | None = None

    def audit(self, copy: Copy, *args: str) -> Audit:
        ran = copy.run([str(self.redden), *args, f"-j{self.jobs}"], (0, 2, 3, 5))
        report, timings = (
            json.loads((copy.folder / "redden.out" / name).read_text())
            for name in ["report.json", "timings.json"]
        )
        if self.keep:
            self.keep.mkdir(parents=True, exist_ok=True)
            number = len(list(self.keep.iterdir()))
            shutil.copytree(copy.folder / "redden.out", self.keep / f"{number:03}-{copy.folder.name}")
        return Audit(
            seconds=ran.seconds,
            mutants=report["summary"]["candidates"],
            judged=report["summary"]["killed-by-test"] + report["summary"]["survived"],
            plain=sum("handed_over" in mutant for mutant in report["mutants"]),
            launches=timings["launches"],
            phases={**timings["phase_seconds"], "recheck": timings.get("rechecked", {}).get("seconds", 0)},
            peak=ran.peak,
            disk=copy.cache_bytes(),
            estimates=estimates(ran),
        )

    def reached_survivor(self, copy: Copy) -> str:
        """The id of the first one in the last report that woven tests have run."""
        mutants = json.loads((copy.folder / "redden.out/report.json").read_text())["mutants"]
        return str(next(it["id"] for it in mutants if it["verdict"] == "survived" and it.get("reached_by")))

    def cargo_mutants(self, copy: Copy, mutants: int, shards: int) -> Mutants:
        """Runs one of so many round-robin shards, and scales it to all."""
        program = [str(self.peers / "cargo-mutants"), "mutants", f"-j{self.jobs}"]
        ran = copy.run([*program, f"--shard=0/{shards}", "--sharding=round-robin"], (0, 2, 3))
        results = json.loads((copy.folder / "mutants.out/outcomes.json").read_text())
        _baseline, *outcomes = results["outcomes"]
        phases = [[phase["duration"] for phase in it["phase_results"]] for it in outcomes]
        # Each further worker starts with a cold build, which a whole run pays only once too.
        warm = sorted(phases, reverse=True)[self.jobs - 1 :]
        each = sum(map(sum, warm)) / len(warm) / self.jobs
        waited = sum(times[-1] for times, it in zip(phases, outcomes) if it["summary"] == "Timeout")
        return Mutants(
            seconds=ran.seconds + each * (mutants - len(outcomes)),
            timeout_seconds=waited / self.jobs * mutants / len(outcomes),
            shards=shards,
        )

    def cargo_gamma(self, copy: Copy, test_seconds: float) -> Gamma | None:
        """`None` if it judged nothing."""
        program = [str(self.peers / "cargo-gamma"), "gamma", "run", f"-j{self.jobs}"]
        flags = ["--no-relaunch", "--progress=always", "--color=never"]
        ran = copy.run([*program, *flags], (0, 1, 2, 3), Limit(test_seconds, after="mutants evaluated"))
        progress = [
            (second, int(found[1]), int(found[2]))
            for second, line in ran.lines
            if (found := re.search(r"(\d+)/(\d+) mutants evaluated", line))
        ]
        if not progress or not progress[-1][1]:
            return None
        began = progress[0][0]
        _, done, total = progress[-1]
        if not ran.was_cut_off:
            return Gamma(ran.seconds / total, is_estimate=False)
        return Gamma(began / total + test_seconds / done, is_estimate=True)


def estimates(ran: Ran) -> list[float]:
    """From a tenth of the mutants on, and until the last minute."""
    ratios = []
    for second, line in ran.lines:
        found = re.search(r"Judged (\d+) of (\d+), about (.+?) left", line)
        seconds_left = ran.seconds - second
        if found and 10 * int(found[1]) >= int(found[2]) and seconds_left > 60:
            parts = re.findall(r"(\d+) (\w+)", found[3])
            ratios.append(sum(int(number) * UNITS[unit] for number, unit in parts) / seconds_left)
    return ratios
