"""How dangerous each target really is, for the order of the list and for its colour."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from onboard.advice.result import Decision
from onboard.bridge.alerts import CAUTION
from onboard.bridge.collision import Watched
from onboard.bridge.expected import on_plan
from onboard.bridge.progress import RouteProgress
from onboard.bridge.risk import Risk, land_between
from onboard.config import Settings
from onboard.geo import Array, norm
from onboard.picture.geometry import cpa
from onboard.picture.scene import Scene

if TYPE_CHECKING:
    from onboard.chart.water import Water

URGENCY_S = 900.0  # a closest approach this much later counts as one domain further off
SLACK = 1.08  # so that noise neither shuffles the list nor flickers a colour
HEADING_FOR = 0.8  # the cosine of the most by which own ship may head off the berth


class Ranked(NamedTuple):
    order: Array  # rows, most dangerous first
    danger: list[int | None]  # by row: 1, 2 or 3, as the grades
    ruled_out: list[str | None]  # by row: why a close CPA is no danger


class Ranking:
    def __init__(self, settings: Settings, water: Water | None) -> None:
        self._radius_domains = settings.planner.policy_radius_domains
        self._horizon_s, self._water = settings.alerts.tcpa_min * 60, water
        self._ids: list[int] = []  # the rows of the two arrays
        self._scores: Array = np.empty(0)
        self._dangers: Array = np.empty(0, int)

    def rank(
        self,
        scene: Scene,
        risk: Risk,
        progress: RouteProgress,
        decision: Decision | None,
        watched: Watched,
        alert_levels: dict[int, int],
    ) -> Ranked:
        ids, domain_m = scene.traffic.ids, scene.traffic.domain_m
        levels = np.zeros(len(ids), int)
        for name in alert_levels.keys() & ids:
            levels[ids.index(name)] = alert_levels[name]
        ruled_out: list[str | None] = [None] * len(ids)
        if scene.own is None:
            return Ranked(np.lexsort((np.array(ids), -levels)), [None] * len(ids), ruled_out)
        now, miss, in_s = risk.range_m / domain_m, risk.closest_m / domain_m, risk.tcpa_s.copy()
        for row in (miss < SLACK * self._radius_domains).nonzero()[0].tolist():
            if levels[row] <= CAUTION and ids[row] not in watched.conflicting:
                ruled_out[row] = self._why_not(scene, risk, row, progress, decision)
                if ruled_out[row] == "tracks part":
                    miss[row] = max(miss[row], SLACK)
                elif ruled_out[row]:
                    now[row] = miss[row] = max(now[row], SLACK * self._radius_domains)
        for passing in decision.advice["passings"] if decision else ():
            row = ids.index(passing["id"])
            if (planned := 1 + passing["gap_m"] / domain_m[row]) < miss[row]:
                miss[row], in_s[row] = planned, passing["in_s"]
        for name in watched.conflicting:
            row = ids.index(name)
            miss[row], in_s[row] = min(miss[row], 1 / SLACK), min(abs(in_s[row]), self._horizon_s)

        self._follow(ids)
        mildest, worst = (
            cpa.grade(miss / slack, 1.0, self._radius_domains) for slack in (1, SLACK)
        )
        danger = np.minimum(np.maximum(self._dangers, worst), mildest)
        danger += (in_s > self._horizon_s) & (danger < 3)
        danger[levels > CAUTION] = 1
        self._dangers, self._scores = danger, self._score(now, miss, in_s)
        order = np.lexsort((np.array(ids), self._scores, danger, -np.maximum(levels, CAUTION)))
        return Ranked(order, danger.tolist(), ruled_out)

    def _follow(self, ids: list[int]) -> None:
        """Move what is kept of each target to her present row."""
        if ids != self._ids:
            rows = {name: row for row, name in enumerate(self._ids)}
            before = [rows.get(name, -1) for name in ids]
            self._scores = np.append(self._scores, np.nan)[before]
            self._ids, self._dangers = ids, np.append(self._dangers, 3)[before]

    def _score(self, now: Array, miss: Array, in_s: Array) -> Array:
        """The least is the worst. Distances are in domains."""
        # Inside the domain, how soon matters more than how deep.
        coming = np.maximum(miss, 0.8 + 0.2 * miss) + in_s / URGENCY_S
        score = np.minimum(np.where(in_s > 0, coming, np.inf), now + 1)
        score = np.where(now < 1, 0.8 * now, score)
        slack = np.minimum(np.maximum(self._scores, score / SLACK), score * SLACK)
        return np.where(np.isnan(self._scores), score, slack)

    def _why_not(
        self, scene: Scene, risk: Risk, row: int, progress: RouteProgress, decision: Decision | None
    ) -> str | None:
        """For a target whose expected track does not conflict with own ship's."""
        if risk.outlines.moored[row]:
            return "moored"
        if (tcpa_s := risk.tcpa_s[row]) <= 0:
            return None
        if land_between(scene, risk, row, self._water):
            return "land between"
        if progress.berth is None and (berth_m := progress.destination_m) is not None:
            run_m, to_go_m = risk.own_mps * tcpa_s, norm(berth_m)
            heading_for = cpa.dot(run_m, berth_m) > HEADING_FOR * norm(run_m) * to_go_m
            if heading_for and norm(run_m) > to_go_m + progress.radius_m:
                return "after arrival"
        close = risk.closest_m[row] < scene.traffic.domain_m[row] < risk.range_m[row]
        return "tracks part" if close and on_plan(decision) else None
