"""The measurements as Markdown tables and a chart."""

from collections.abc import Iterable
from statistics import geometric_mean

from measure import Application, Crate
from tools import Audit


def table(header: str, rows: Iterable[list[str]]) -> str:
    columns = header.split(" | ")
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def seconds(value: float) -> str:
    return f"{value:.1f} s" if value < 100 else f"{value:,.0f} s"


def times(ratio: float) -> str:
    return f"{ratio:.1f}x"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def mean_row(ratios: list[list[float] | None]) -> list[str]:
    return ["geometric mean", *(f"**{times(geometric_mean(it))}**" if it else "" for it in ratios)]


def against_cargo_mutants(crates: list[Crate]) -> str:
    ratios = [it.cargo_mutants.seconds / it.classic.seconds for it in crates]
    rows = []
    for it, ratio in zip(crates, ratios):
        peer = it.cargo_mutants
        estimate = f", estimated from 1/{peer.shards}" if peer.shards > 1 else ""
        theirs = [seconds(peer.seconds) + estimate, f"{peer.timeout_seconds / peer.seconds:.0%}"]
        rows.append([it.name, str(it.classic.mutants), seconds(it.classic.seconds), *theirs, times(ratio)])
    header = "crate | mutants | redden | cargo-mutants | of which timeouts | ratio"
    return table(header, [*rows, mean_row([None, None, None, None, ratios])])


def against_cargo_gamma(crates: list[Crate]) -> str:
    rows, ratios = [], []
    for it in crates:
        ours, peer = it.default.seconds / it.default.judged, it.cargo_gamma
        theirs = ["it judged nothing", ""]
        if peer:
            ratios.append(peer.seconds_per_mutant / ours)
            caveat = " (estimate)" if peer.is_estimate else ""
            theirs = [f"{peer.seconds_per_mutant * 1000:,.0f} ms{caveat}", times(ratios[-1])]
        rows.append([it.name, f"{ours * 1000:,.0f} ms", *theirs])
    return table("crate | redden | cargo-gamma | ratio", [*rows, mean_row([None, None, ratios])])


def plain_share(audit: Audit) -> str:
    return f"{audit.phases.get('plain', 0) / audit.seconds:.0%}"


def against_cargo_test(crates: list[Crate]) -> str:
    classic = [it.classic.seconds / it.cargo_test for it in crates]
    default = [it.default.seconds / it.cargo_test for it in crates]
    seeded = [it.seeded / it.cargo_test for it in crates]
    rows = [
        [it.name, seconds(it.cargo_test), *map(times, ratios), plain_share(it.classic), seconds(it.unchanged)]
        for it, *ratios in zip(crates, classic, default, seeded)
    ]
    header = (
        "crate | `cargo test` | `classic` | `default` | `classic` after your own `cargo test` | "
        "plain builds' share of `classic` | `classic` again, unchanged"
    )
    return table(header, [*rows, mean_row([None, classic, default, seeded, None, None])])


def applications_against_cargo_test(applications: list[Application]) -> str:
    rows = []
    for it in applications:
        audit = it.default
        estimates = f"{times(min(audit.estimates))} to {times(max(audit.estimates))}" if audit.estimates else ""
        ratio = times(audit.seconds / it.cargo_test)
        rows.append([it.name, seconds(it.cargo_test), seconds(audit.seconds), ratio, estimates])
    return table("application | `cargo test` | `default` | ratio | estimates of the time left", rows)


def warm_runs(crates: list[Crate]) -> str:
    kinds = list(dict.fromkeys(warm.what for it in crates for warm in it.warm))
    rows = []
    for it in crates:
        cells = {warm.what: f"{seconds(warm.redden)}, {times(warm.redden / warm.cargo_test)}" for warm in it.warm}
        rows.append([it.name, *(cells.get(kind, "") for kind in kinds)])
    warm_of_all = [warm for it in crates for warm in it.warm]
    means = mean_row([[it.redden / it.cargo_test for it in warm_of_all if it.what == kind] for kind in kinds])
    return table(" | ".join(["crate", *kinds]), [*rows, means])


def costs(audits: list[tuple[str, Audit]]) -> str:
    phases = ["build", "baseline", "judge", "plain", "recheck"]
    rows = (
        [
            name,
            f"{it.mutants:,}",
            seconds(it.seconds),
            *(seconds(it.phases.get(phase, 0)) for phase in phases),
            f"{it.launches:,}",
            f"{it.plain} ({it.plain / it.mutants:.1%})",
            megabytes(it.peak),
            megabytes(it.disk),
        ]
        for name, it in audits
    )
    header = f"audit | mutants | in all | {' | '.join(phases)} | launches | sent to plain | own memory | cache"
    return table(header, rows)


def tables(crates: list[Crate], applications: list[Application], generated: list[Audit]) -> dict[str, str]:
    audits = [(f"{it.name} `classic`", it.classic) for it in crates]
    audits += [(f"{it.name} `default`", it.default) for it in crates]
    audits += [(f"{it.name} `default`", it.default) for it in applications]
    return {
        "cargo-mutants": against_cargo_mutants(crates),
        "cargo-gamma": against_cargo_gamma(crates),
        "cargo-test": against_cargo_test(crates),
        "applications": applications_against_cargo_test(applications),
        "warm": warm_runs(crates),
        "costs": costs([*audits, *(("generated", it) for it in generated)]),
    }


def chart(crates: list[Crate]) -> str:
    """For each crate two bars, as shares of cargo-mutants' time."""
    left, width, pitch = 140, 400, 46
    parts = []
    for row, it in enumerate(crates):
        top, whole = 12 + row * pitch, it.cargo_mutants.seconds
        parts.append(f'<text x="10" y="{top + 21}">{it.name}</text>')
        bars = [("cargo-mutants", whole, "#999"), ("redden", it.classic.seconds, "#c0392b")]
        for line, (tool, value, colour) in enumerate(bars):
            length, y = width * value / whole, top + line * 17
            parts.append(f'<rect x="{left}" y="{y}" width="{length:.1f}" height="15" fill="{colour}"/>')
            parts.append(f'<text x="{left + length + 6:.1f}" y="{y + 12}">{tool}, {seconds(value)}</text>')
    size = f'width="{left + width + 170}" height="{len(crates) * pitch + 12}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
