"""Scores, for the terminal and as JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from onboard.shore.evaluation.score import Score
from onboard.text import printable

FIGURES = {
    "cases": "Cases",
    "failed": "Failed",
    "safe_share": "Safe share, by weight",
    "domain_entered": "Domain entered",
    "entered_unwarned": "Entered while advice said safe",
    "hulls_too_close": "Hulls or a tow too close",
    "no_safe_plan": "Cases with no safe plan",
    "no_safe_plan_spells": "Spells of no safe plan",
    "aground": "Aground",
    "hull_aground": "Part of the hull out of the water",
    "late": "Late",
    "bows_cut": "Bow cuts",
    "colreg_breaches": "Ships passed against COLREG",
    "lapses": "Cases with a lapse of seamanship",
    "faultless": "Cases with no fault",
    "slices_unadvised": "Slices with no advice",
    "median_closest_m": "Median closest approach (m)",
    "median_orders": "Median orders",
    "p90_orders": "Orders, 90th percentile",
    "time_over_hindsight": "Time / hindsight",
    "time_over_master": "Time / master",
    "slice_p99_ms": "Slice p99 (ms of CPU)",
}
SHORT_FIGURES = {
    "cases": "Cases",
    "failed": "Failed",
    "entered_unwarned": "Unwarned",
    "hull_aground": "Aground",
    "no_safe_plan": "No safe plan",
    "bows_cut": "Bow cuts",
    "faultless": "Faultless",
    "median_orders": "Orders",
    "p90_orders": "Orders p90",
    "time_over_hindsight": "Time / hindsight",
    "time_over_master": "Time / master",
    "slice_p99_ms": "p99 (ms)",
}
PASSED = {
    "ahead": "ahead of her",
    "astern": "astern of her",
    "port": "left to port",
    "starboard": "left to starboard",
}
NEAREST_SHOWN = 10


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are shown as plain text, with a dash for None."""
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*("-" if cell is None else printable(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table, "")


def show_passings(score: Score) -> None:
    rows = [
        (
            *(p.label, f"{p.closest_m:.0f} m", f"{p.domain_m:.0f} m", f"{p.gap_m:.0f} m"),
            f"{p.at_s} s",
            PASSED[p.side] + ", bow cut" * p.bow_cut,
            p.breach or p.situation or "",
        )
        for p in score.passings[:NEAREST_SHOWN]
    ]
    if rows:
        header = ["Ship", "Closest", "Domain", "Hull gap", "At", "Passed", "COLREG"]
        columns = len(header) - (not any(row[-1] for row in rows))
        show_table(header[:columns], [row[:columns] for row in rows])


def show_summary(title: str, advised: dict[str, Any], recorded: dict[str, Any] | None) -> None:
    columns = {"Advised": advised} | ({"Recorded ships": recorded} if recorded else {})
    rows = [
        [name, *(summary.get(key) for summary in columns.values())]
        for key, name in FIGURES.items()
        if advised[key] is not None
    ]
    show_table([printable(title), *columns], rows)


def show_rows(summaries: dict[str, dict[str, Any]]) -> None:
    keys = [k for k in SHORT_FIGURES if any(s[k] is not None for s in summaries.values())]
    show_table(
        ["", *map(SHORT_FIGURES.__getitem__, keys)],
        [[name, *(summary[key] for key in keys)] for name, summary in summaries.items()],
    )


def show_comparisons(rows: dict[str, dict[str, Any]]) -> None:
    def cell(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        estimate, low, high = ("-" if part is None else f"{part:g}" for part in value)
        return f"{estimate} ({low} to {high})"

    header = ["", "Cases", "Failed", "No safe plan", "Slice (ms)"]
    header += ["More of those two", "Their ratio", "Time ratio", "Orders ratio"]
    show_table(header, [[name, *map(cell, row.values())] for name, row in rows.items()])


def as_json(score: Score) -> dict[str, Any]:
    fields = asdict(score)
    del fields["slice_ms"]
    return fields | {"faults": score.faults}
