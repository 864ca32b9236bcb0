"""What the commands print."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from onboard.shore.testbed.store import Bed

if TYPE_CHECKING:
    from onboard.shore.evaluation.score import Score
    from onboard.shore.testbed.run import Result

ROWS_SHOWN = 20
PAPER_AREAS = "62.9%, 29.8%, 7.3%"
SCORE_ROWS = (
    ("Safe, weighted by frequency", "safe_share", ".1%"),
    ("Failed", "failed", ","),
    ("Domain entered", "domain_entered", ","),
    ("Hulls too close", "hulls_too_close", ","),
    ("Hull left the water", "hull_aground", ","),
    ("Late", "late", ","),
    ("Outlasted the recorded traffic", "outlasted_traffic", ","),
    ("Bow cuts", "bows_cut", ","),
    ("COLREG breaches", "colreg_breaches", ","),
    ("Median closest, m", "median_closest_m", ",.0f"),
    ("Time over the recorded ship's", "time_over_master", ".3f"),
)


def beside_the_paper(bed: Bed) -> list[tuple[str, str, str]]:
    """The paper's figures are for a month of 150-200 m ships off Incheon, on other charts."""
    counts, total = bed.counts, bed.counts["situations"]
    return [
        ("Situations", f"{total:,}", "5,906"),
        ("Clusters", f"{counts['clusters']:,}", "1,393"),
        ("Ordinary clusters", f"{counts['ordinary_clusters']:,}", "584"),
        ("Unique situations", f"{counts['unique']:,}", "809"),
        ("Ordinary share", f"{counts['ordinary_situations'] / total:.0%}", "86%"),
        ("Shares by area", ", ".join(f"{n / total:.1%}" for n in bed.areas.values()), PAPER_AREAS),
    ]


def beside_the_recorded(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    # One failure among thousands must not be rounded up to all safe.
    both = [
        who | {"safe_share": min(who["safe_share"], 0.999 if who["failed"] else 1)}
        for who in (summary["adviser"], summary["recorded"])
    ]
    return [
        (label, *("-" if who.get(key) is None else format(who[key], form) for who in both))
        for label, key, form in SCORE_ROWS
    ]


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def _table(first: str, *others: str) -> Table:
    figures = (Column(name, justify="right") for name in others)
    return Table(Column(first, no_wrap=True), *figures, box=box.SIMPLE_HEAD, pad_edge=False)


def _set_aside(reasons: Counter[str]) -> str:
    listed = "; ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return f"Set aside as no fair test: {listed or 'none'}."


def print_bed(bed: Bed) -> None:
    console, table = _console(), _table("", "Here", "The paper (other waters)")
    console.print("{fixes:,} fixes of {vessels:,} vessels".format(**bed.counts), end="")
    console.print(f". Own ship: {bed.criteria}.")
    console.print(
        "Of {own_ships:,} such windows, {on_chart:,} lie on the chart, {with_targets:,} have a "
        "target within 1 NM, and {with_obstacles:,} an obstacle too.".format(**bed.counts)
    )
    for row in beside_the_paper(bed):
        table.add_row(*row)
    console.print(table, soft_wrap=False)
    aside = Counter(cluster.set_aside for cluster in bed.clusters if cluster.set_aside)
    scoring = len(bed.clusters) - aside.total()
    console.print(f"Scenarios: {scoring:,} to score, {len(bed.training):,} to train on.")
    console.print(_set_aside(aside))


def _outcome(score: Score) -> str:
    if score.outcome != "arrived":
        return score.outcome
    if score.domain_entered:
        return "entered"
    faults = {
        "touched": score.hull_aground,
        "too close": score.hulls_too_close,
        "breach": score.breaches,
        "bow cut": score.bows_cut,
    }
    return next((name for name, found in faults.items() if found), "safe")


def print_run(results: list[Result], summary: dict[str, Any]) -> None:
    console = _console()
    worst = _table("Cluster, worst first", "Times", "Adviser", "", "", "Recorded", "", "")
    worst.collapse_padding = True
    for result in results[:ROWS_SHOWN]:
        cells = [result.cluster.name, f"{result.cluster.situations:,}"]
        for score in (result.adviser, result.recorded):
            closest = "-" if score.closest_m is None else f"{score.closest_m:.0f} m"
            cells += [_outcome(score), closest, f"{score.time_s} s"]
        worst.add_row(*cells)
    console.print(worst, soft_wrap=False)
    sailed, covered = summary["adviser"]["cases"], summary["situations_covered"]
    totals = _table(f"{sailed:,} clusters, of {covered:,} situations", "Adviser", "Recorded")
    for row in beside_the_recorded(summary):
        totals.add_row(*row)
    console.print(totals, soft_wrap=False)
    console.print(_set_aside(summary["set_aside"]))
