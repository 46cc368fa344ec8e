"""The measurements, each beside its peer or its floor."""

from dataclasses import dataclass

import scale
from tools import Audit, Gamma, Mutants, Tools
from workshop import Copy, Workshop

Edit = tuple[str, str, str]

# For each crate an edit of a function and one of a test: file, old text, new text. Neither changes a result.
EDITS: dict[str, dict[str, Edit]] = {
    "semver-1.0.26": {
        "function": ("src/eval.rs", "if ver.pre.is_empty() {", "if ver.pre.is_empty() && true {"),
        "test": ("tests/test_version.rs", "fn test_eq() {", "fn test_eq() { assert!(true);"),
    },
    "strsim-0.11.1": {
        "function": ("src/lib.rs", "let mut count = 0;", "let mut count = 0_usize;"),
        "test": ("tests/lib.rs", "fn hamming_works() {", "fn hamming_works() { assert!(true);"),
    },
    "humantime-2.2.0": {
        "function": ("src/duration.rs", "if value > 1 {", "if 1 < value {"),
        "test": ("src/duration.rs", "fn test_combo() {", "fn test_combo() { assert!(true);"),
    },
    "fixedbitset-0.5.7": {
        "function": ("src/lib.rs", "self.len() == 0", "0 == self.len()"),
        "test": ("tests/tests.rs", "fn it_works() {", "fn it_works() { assert!(true);"),
    },
    "indexmap-2.9.0": {
        "function": ("src/map.rs", "self.len() == 0", "0 == self.len()"),
        "test": ("src/map/tests.rs", "fn it_works() {", "fn it_works() { assert!(true);"),
    },
    "regex-syntax-0.8.5": {
        "function": ("src/ast/mod.rs", "self.start.line == self.end.line", "self.end.line == self.start.line"),
        "test": ("src/ast/print.rs", "fn print_dot() {", "fn print_dot() { assert!(true);"),
    },
    "bytes-1.12.2": {
        "function": ("src/buf/take.rs", "self.limit = lim", "self.limit = lim;"),
        "test": ("tests/test_take.rs", "fn long_take() {", "fn long_take() { assert!(true);"),
    },
    "hexyl-0.17.0": {
        "function": ("src/lib.rs", "if self.0 == 0x7f {", "if 0x7f == self.0 {"),
        "test": ("src/lib.rs", "fn empty_file_passes() {", "fn empty_file_passes() { assert!(true);"),
    },
    "shlex-1.3.0": {
        "function": ("src/bytes.rs", "if res == Some(b'\\n') {", "if Some(b'\\n') == res {"),
        "test": ("src/lib.rs", "fn test_lineno() {", "fn test_lineno() { assert!(true);"),
    },
}
# A change for `verify`, after a first one that warms both tools.
CHANGES: dict[str, list[Edit]] = {
    "regex-syntax-0.8.5": [
        ("src/ast/parse.rs", "self.offset() == self.pattern().len()", "self.offset() >= self.pattern().len()"),
        ("src/ast/parse.rs", "self.offset() >= self.pattern().len()", "self.pattern().len() <= self.offset()"),
    ]
}


@dataclass
class Warm:
    what: str
    redden: float
    cargo_test: float


@dataclass
class Crate:
    name: str
    cargo_test: float
    classic: Audit
    default: Audit
    unchanged: float
    # `classic` with an empty cache, in a copy where `cargo test` has run.
    seeded: float
    warm: list[Warm]
    cargo_mutants: Mutants
    cargo_gamma: Gamma | None


@dataclass
class Application:
    """It is too slow for the peers, so it is held against `cargo test` alone."""

    name: str
    cargo_test: float
    default: Audit


@dataclass
class PeerLimits:
    least_mutants: int
    # The crates on which cargo-mutants gets every mutant.
    whole_runs: list[str]
    # For its tests. Its build takes as long as it needs.
    gamma_seconds: float


@dataclass
class Bench:
    workshop: Workshop
    tools: Tools
    limits: PeerLimits

    def crate(self, name: str) -> Crate:
        unpack, tools = self.workshop.unpack, self.tools
        floor, ours = unpack(name), unpack(name)
        cargo_test = self.workshop.cargo_test(floor)
        classic = tools.audit(ours, "--mutators=classic")
        unchanged = tools.audit(ours, "--mutators=classic").seconds
        seeded = tools.audit(floor, "--mutators=classic").seconds
        warm = [
            self.after(edit, floor, ours, f"`run` after an edit of one {what}", "--mutators=classic")
            for what, edit in EDITS.get(name, {}).items()
        ]
        if name in EDITS:
            file, test, _ = EDITS[name]["test"]
            added = (file, test, f"fn added() {{}}\n#[test]\n{test}")
            survivor = tools.reached_survivor(ours)
            warm.append(self.after(added, floor, ours, "`replay` after adding a test", "replay", survivor))
        if name in CHANGES:
            commit(ours)
            what, verify = "`verify` of a one-line change", ["verify", "--base=HEAD"]
            warm.append([self.after(it, floor, ours, what, *verify) for it in CHANGES[name]][-1])
        return Crate(
            name=name,
            cargo_test=cargo_test,
            classic=classic,
            default=tools.audit(unpack(name)),
            unchanged=unchanged,
            seeded=seeded,
            warm=warm,
            cargo_mutants=self.cargo_mutants(name, classic.mutants),
            cargo_gamma=tools.cargo_gamma(unpack(name), self.limits.gamma_seconds),
        )

    def application(self, name: str) -> Application:
        cargo_test = self.workshop.cargo_test(self.workshop.unpack(name))
        return Application(name, cargo_test, self.tools.audit(self.workshop.unpack(name)))

    def cargo_mutants(self, name: str, mutants: int) -> Mutants:
        shards = 1 if name in self.limits.whole_runs else max(1, mutants // self.limits.least_mutants)
        return self.tools.cargo_mutants(self.workshop.unpack(name), mutants, shards)

    def after(self, edit: Edit, floor: Copy, ours: Copy, what: str, *args: str) -> Warm:
        floor.edit(*edit)
        ours.edit(*edit)
        return Warm(what, self.tools.audit(ours, *args).seconds, self.workshop.cargo_test(floor))

    def generated(self, mutants: int) -> Audit:
        copy = self.workshop.empty("wide")
        scale.generate(copy, mutants)
        return self.tools.audit(copy, "--mutators=classic")


def commit(copy: Copy) -> None:
    git = ["git", "-c", "user.name=Example", "-c", "user.email=example@example.invalid"]
    for step in [["init"], ["add", "-A"], ["commit", "-m", "base"]]:
        copy.run([*git, *step], (0,))
