"""The adviser in each cluster's scenario, beside the ship that was recorded there."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from onboard.errors import UserError
from onboard.geo import KNOT_MPS
from onboard.shore.evaluation.score import Score, order_seconds, score, summarise
from onboard.shore.evaluation.suite import sail_all
from onboard.shore.simulation.changes import changed
from onboard.shore.simulation.scenario import load_scenarios
from onboard.shore.simulation.voyage import Voyage, as_recorded
from onboard.shore.testbed.reporting.page import Run, write_report
from onboard.shore.testbed.reporting.terminal import beside_the_recorded
from onboard.shore.testbed.scenarios.observed import OVERTIME
from onboard.shore.testbed.store import REPORT, Bed, Cluster, points, runs, write_table

DRAWN_EVERY_S = 10


@dataclass(frozen=True)
class Result:
    cluster: Cluster
    voyage: Voyage
    adviser: Score
    recorded: Score
    traffic_s: float  # how long the scenario has targets for

    @property
    def outlasted(self) -> bool:
        """Whether she took so long that the targets' tracks had all ended: her score means less."""
        return self.adviser.time_s > self.traffic_s

    def row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"cluster": self.cluster.name, "situations": self.cluster.situations}
        for who, it in (("adviser", self.adviser), ("recorded", self.recorded)):
            row |= {
                f"{who}_safe": it.safe,
                f"{who}_faults": ", ".join(it.faults),
                f"{who}_closest_m": it.closest_m and round(it.closest_m),
                f"{who}_closest_domains": it.closest_domains and round(it.closest_domains, 3),
                f"{who}_time_s": it.time_s,
            }
        rest = {"orders": self.adviser.orders, "outlasted_traffic": self.outlasted}
        return row | rest | {"sentence": self.cluster.sentence}


def choose(
    bed: Bed, *, names: Sequence[str], most_frequent: int, closest: int, sample: int, seed: int
) -> list[Cluster]:
    """Every cluster that any of these asks for; with none, all that are a fair test."""
    if unknown := set(names).difference(cluster.name for cluster in bed.clusters):
        raise UserError(f"no cluster is named {min(unknown)!r}; clusters.csv lists them")
    fair = [cluster for cluster in bed.clusters if not cluster.set_aside]
    if names or most_frequent or closest or sample:
        picked = [
            *fair[:most_frequent],
            *sorted(fair, key=lambda cluster: cluster.closest_m)[:closest],
            *(fair[n] for n in np.random.default_rng(seed).permutation(len(fair))[:sample]),
        ]
        wanted = {*names, *(cluster.name for cluster in picked)}
        fair = [cluster for cluster in bed.clusters if cluster.name in wanted]
    if not fair:
        raise UserError("every scenario is set aside as no fair test; clusters.csv says why")
    return fair


def run(
    folder: Path, bed: Bed, clusters: list[Cluster], changes: Sequence[str], jobs: int
) -> list[Result]:
    """Worst first."""
    scenarios = [changed(load_scenarios(folder / c.scenario)[0], changes) for c in clusters]
    span_s = OVERTIME * bed.window_s
    results = [
        Result(
            cluster, voyage, adviser, score(as_recorded(voyage.scenario)), span_s - cluster.from_s
        )
        for cluster, (voyage, adviser) in zip(clusters, sail_all(scenarios, jobs), strict=True)
    ]
    return sorted(results, key=lambda result: result.adviser.badness, reverse=True)


def summary(bed: Bed, results: list[Result]) -> dict[str, Any]:
    return {
        "clusters": len(bed.clusters),
        "set_aside": Counter(c.set_aside for c in bed.clusters if c.set_aside),
        "situations_covered": sum(result.cluster.situations for result in results),
        "adviser": summarise([result.adviser for result in results])
        | {"outlasted_traffic": sum(result.outlasted for result in results)},
        "recorded": summarise([result.recorded for result in results]),
    }


def save_run(folder: Path, bed: Bed, results: list[Result], changes: Sequence[str]) -> list[Path]:
    """A table and a report under the next free number, since a run may have taken hours."""
    number = next(n for n in itertools.count(1) if not any(folder.glob(f"run-{n}.*")))
    table, page = folder / f"run-{number}.csv", folder / f"run-{number}.html"
    write_table(table, (result.row() for result in results))
    scores = {
        result.cluster.name: {
            "safe": result.adviser.safe,
            "adviser": _verdict(result.adviser) + "; outlasted the traffic" * result.outlasted,
            "recorded": _verdict(result.recorded),
            "track": points(result.voyage.position_m[::DRAWN_EVERY_S]),
            "orders": _orders(result.voyage),
        }
        for result in results
    }
    totals = beside_the_recorded(summary(bed, results))
    write_report(page, folder, bed, Run(number, changes, totals, scores))
    write_report(folder / REPORT, folder, bed, runs=runs(folder))
    return [table, page]


def _verdict(scored: Score) -> str:
    """It begins as the totals count it."""
    return ("safe, but " if scored.safe else "failed: ") * bool(scored.faults) + scored.verdict


def _orders(voyage: Voyage) -> list[tuple[int, str]]:
    """Those that the score counts. One that crept up under the same words is told in figures."""
    words, told = dict(voyage.log), []
    for second in order_seconds(voyage):
        course_deg, speed_mps = voyage.ordered[second]
        figures = f"{round(course_deg) % 360:03d}° true, {speed_mps / KNOT_MPS:.1f} kn"
        told.append((second, words.get(second, figures)))
    return told
