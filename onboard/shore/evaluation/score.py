"""The score of one voyage, and of many together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg, vector
from onboard.shore.evaluation.passings import Motion, Passing, judge_passing
from onboard.shore.simulation.ferry import Outcome, Voyage
from onboard.shore.simulation.model import position_at, velocity_at

ORDER_DEG = 5.0
ORDER_MPS = 0.5 * KNOT_MPS


@dataclass(frozen=True)
class Score:
    name: str
    weight: float
    outcome: Outcome
    time_s: int
    safe: bool  # she arrived, and no domain was entered
    closest_m: float | None
    closest_domains: float | None  # the least of distance over domain
    entered_unwarned: bool
    hull_aground: bool
    bows_cut: int
    breaches: int  # ships passed against COLREG
    orders: int
    slices_unadvised: int
    time_over_hindsight: float | None
    time_over_master: float | None
    passings: list[Passing]  # deepest towards the domain first
    slice_ms: list[float]

    @property
    def domain_entered(self) -> bool:
        return self.closest_domains is not None and self.closest_domains < 1

    @property
    def faults(self) -> list[str]:
        found = [] if self.outcome == "arrived" else [str(self.outcome)]
        if self.domain_entered:
            found.append("domain entered" + " unwarned" * self.entered_unwarned)
        if self.hull_aground and self.outcome != "aground":
            found.append("hull left the water")
        found += sorted({p.breach.split(":")[0] for p in self.passings if p.breach})
        return found + ["bow cut"] * (self.bows_cut > 0)

    @property
    def verdict(self) -> str:
        """The voyage in one line."""
        parts = [", ".join(self.faults) or "safe", f"{self.time_s} s"]
        if self.slice_ms or self.orders:
            parts.append(f"{self.orders} order{'s' * (self.orders != 1)}")
        if self.passings:
            nearest = self.passings[0]
            parts.append(f"closest {nearest.closest_m:.0f} m (domain {nearest.domain_m:.0f} m)")
        return "; ".join(parts)

    @property
    def badness(self) -> tuple[float, ...]:
        """Sorts the worst last: failures, then faults, then time lost or else the nearest miss."""
        nearness = -(self.closest_domains or np.inf)
        slowness = self.time_over_hindsight or self.time_over_master or 0.0
        faulty = (self.hull_aground, self.breaches, self.bows_cut)
        return (
            (0, *faulty, slowness, nearness)
            if self.safe
            else (1, self.outcome == "aground", nearness)
        )


def score(voyage: Voyage) -> Score:
    scenario, times_s = voyage.scenario, voyage.times_s
    own = Motion(voyage.position_m, voyage.velocity_mps)
    colreg = scenario.planner.rules == "colreg"
    direct_deg = bearing_deg(scenario.destination_m - own.position_m) if colreg else None
    passings, unwarned = [], False
    for target, domain_m in zip(scenario.targets, scenario.domains_m.tolist(), strict=True):
        other = Motion(position_at(target.track, times_s), velocity_at(target.track, times_s))
        ranges_m = norm(other.position_m - own.position_m)
        if np.isfinite(ranges_m).any():
            passings.append(
                judge_passing(target.mmsi, target.label, domain_m, own, other, direct_deg)
            )
            inside = np.flatnonzero(ranges_m < domain_m)
            unwarned |= bool(len(inside) and not voyage.warned[inside[0]])
    passings.sort(key=lambda passing: passing.closest_m / passing.domain_m)
    domains = passings[0].closest_m / passings[0].domain_m if passings else None
    safe = voyage.outcome == "arrived" and (domains is None or domains >= 1)
    time_s = len(times_s) - 1

    def time_over(name: str) -> float | None:
        reference_s = scenario.reference.get(name)
        return time_s / reference_s if safe and reference_s else None

    return Score(
        name=scenario.name,
        weight=scenario.weight,
        outcome=voyage.outcome,
        time_s=time_s,
        safe=safe,
        closest_m=min((passing.closest_m for passing in passings), default=None),
        closest_domains=domains,
        entered_unwarned=unwarned,
        hull_aground=_hull_aground(voyage),
        bows_cut=sum(passing.bow_cut for passing in passings),
        breaches=sum(passing.breach is not None for passing in passings),
        orders=len(order_seconds(voyage)),
        slices_unadvised=voyage.unadvised.total(),
        time_over_hindsight=time_over("hindsight_s"),
        time_over_master=time_over("master_s"),
        passings=passings,
        slice_ms=voyage.slice_ms,
    )


def order_seconds(voyage: Voyage) -> list[int]:
    """When the helm took an order that differs enough from the last such to be a new one."""
    scenario, seconds = voyage.scenario, []
    last = scenario.course_deg, 0 if scenario.berthed else scenario.ship.handling.service_speed_mps
    for second, (course_deg, speed_mps) in enumerate(voyage.ordered.tolist()):
        turn_deg = abs(signed_deg(course_deg - last[0]))
        if turn_deg >= ORDER_DEG or abs(speed_mps - last[1]) >= ORDER_MPS:
            seconds.append(second)
            last = course_deg, speed_mps
    return seconds


def _hull_aground(voyage: Voyage) -> bool:
    """Whether any of the hull left the water, away from the two ends, where berths touch land."""
    scenario, centre_m = voyage.scenario, voyage.position_m
    if (water := scenario.water_m) is None:
        return False
    ends_m = np.minimum(norm(centre_m - scenario.start_m), norm(centre_m - scenario.destination_m))
    away = ends_m > scenario.arrival_radius_m + scenario.length_m / 2
    ahead = vector(scenario.length_m / 2, voyage.heading_deg[away])
    abeam = vector(scenario.beam_m / 2, voyage.heading_deg[away] + 90)
    corners: Array = np.stack([ahead + abeam, ahead - abeam, -ahead - abeam, abeam - ahead], axis=1)
    shapely.prepare(water)
    hulls = shapely.polygons(centre_m[away, None] + corners)
    return voyage.outcome == "aground" or not shapely.covers(water, hulls).all()


def summarise(scores: Sequence[Score]) -> dict[str, Any]:
    """Counts are of cases or ships. The safe share and the mean times go by each case's weight."""

    def mean(name: str) -> float | None:
        pairs = [(value, s.weight) for s in scores if (value := getattr(s, name)) is not None]
        values, weights = np.reshape(pairs, (-1, 2)).T
        return round(float(np.average(values, weights=weights)), 3) if pairs else None

    def percentile(values: Sequence[float], share: float) -> float | None:
        return round(float(np.percentile(values, share)), 1) if values else None

    return {
        "cases": len(scores),
        "failed": sum(not s.safe for s in scores),
        "safe_share": mean("safe"),
        "domain_entered": sum(s.domain_entered for s in scores),
        "entered_unwarned": sum(s.entered_unwarned for s in scores),
        "aground": sum(s.outcome == "aground" for s in scores),
        "hull_aground": sum(s.hull_aground for s in scores),
        "late": sum(s.outcome == "late" for s in scores),
        "bows_cut": sum(s.bows_cut for s in scores),
        "colreg_breaches": sum(s.breaches for s in scores),
        "slices_unadvised": sum(s.slices_unadvised for s in scores),
        "median_closest_m": percentile(
            [s.closest_m for s in scores if s.closest_m is not None], 50
        ),
        "median_orders": percentile([s.orders for s in scores], 50),
        "time_over_hindsight": mean("time_over_hindsight"),
        "time_over_master": mean("time_over_master"),
        "slice_p99_ms": percentile([ms for s in scores for ms in s.slice_ms], 99),
    }
