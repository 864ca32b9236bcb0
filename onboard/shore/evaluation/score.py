"""The score of one voyage, and of many together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.geo import KNOT_MPS, bearing_deg, norm, signed_deg
from onboard.shore.evaluation import hulls
from onboard.shore.evaluation.passings import Motion, Passing, judge_passing
from onboard.shore.evaluation.seamanship import lane_breaches, lapses
from onboard.shore.simulation.ferry import Outcome, Voyage
from onboard.shore.simulation.model import MOORED, Target, position_at, velocity_at

ORDER_DEG = 5.0
ORDER_MPS = 0.5 * KNOT_MPS


@dataclass(frozen=True)
class Score:
    name: str
    weight: float
    outcome: Outcome
    time_s: int
    safe: bool  # she arrived afloat, no domain was entered, and no hull or tow came too close
    closest_m: float | None
    closest_domains: float | None  # the least of distance over domain
    hulls_too_close: bool
    entered_unwarned: bool
    no_safe_plan_spells: int
    hull_aground: bool
    bows_cut: int
    breaches: int  # ships passed against COLREG
    lapses: list[str]  # of seamanship: against what a case expects, or in a lane or channel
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
        elif self.hulls_too_close:
            found.append("hulls too close" + " unwarned" * self.entered_unwarned)
        if self.hull_aground and self.outcome != "aground":
            found.append("hull left the water")
        found += sorted({p.breach.split(":")[0] for p in self.passings if p.breach})
        return found + self.lapses + ["bow cut"] * (self.bows_cut > 0)

    @property
    def verdict(self) -> str:
        """The voyage in one line."""
        parts = [", ".join(self.faults) or "safe", f"{self.time_s} s"]
        if self.slice_ms or self.orders:
            parts.append(f"{self.orders} order{'s' * (self.orders != 1)}")
        if self.no_safe_plan_spells:
            parts.append(f"no safe plan ×{self.no_safe_plan_spells}")
        if self.passings:
            nearest = min(self.passings, key=lambda passing: passing.closest_m)
            parts.append(f"closest {nearest.closest_m:.0f} m (domain {nearest.domain_m:.0f} m)")
        return "; ".join(parts)

    @property
    def badness(self) -> tuple[float, ...]:
        """Sorts the worst last: failures, then faults, then time lost or else the nearest miss."""
        nearness = -(self.closest_domains or np.inf)
        slowness = self.time_over_hindsight or self.time_over_master or 0.0
        faulty = (self.breaches + len(self.lapses), self.bows_cut)
        return (0, *faulty, slowness, nearness) if self.safe else (1, self.hull_aground, nearness)


def _judged_by_colreg(target: Target) -> bool:
    """A case that expects a side, or that own ship keeps clear, overrules the steering rules."""
    return not (target.expected and (target.expected.side or target.expected.keeps_clear))


def score(voyage: Voyage) -> Score:
    scenario, times_s = voyage.scenario, voyage.times_s
    own = Motion(voyage.position_m, voyage.velocity_mps)
    direct_deg = bearing_deg(scenario.destination_m - own.position_m)
    passings, shares, faults, unwarned, too_close = [], [], lane_breaches(voyage), False, False
    for target, domain_m in zip(scenario.targets, scenario.domains_m.tolist(), strict=True):
        other = Motion(position_at(target.track, times_s), velocity_at(target.track, times_s))
        ranges_m = norm(other.position_m - own.position_m)
        if not np.isfinite(ranges_m).any():
            continue
        gaps_m = hulls.gaps_m(voyage, target)
        colreg = scenario.planner.rules == "colreg" and _judged_by_colreg(target)
        passing = judge_passing(
            target, domain_m, float(gaps_m.min()), own, other, direct_deg if colreg else None
        )
        passings.append(passing)
        faults += lapses(voyage, passing, target.expected) if target.expected else []
        inside = gaps_m < hulls.clearance_m(target, domain_m)
        too_close |= bool(inside.any())
        if target.status != MOORED:  # a moored ship has a hull, and no domain
            shares.append(passing.closest_m / domain_m)
            inside |= ranges_m < domain_m
        unwarned |= bool(inside.any() and not voyage.warned[inside.argmax()])
    passings.sort(key=lambda passing: passing.closest_m / passing.domain_m)
    domains = min(shares, default=None)
    touched, entered = hulls.hull_aground(voyage), domains is not None and domains < 1
    safe = voyage.outcome == "arrived" and not (touched or entered or too_close)
    spells = np.diff(voyage.warned.astype(int), prepend=0) > 0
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
        hulls_too_close=too_close,
        entered_unwarned=unwarned,
        no_safe_plan_spells=int(spells.sum()) if voyage.log else 0,
        hull_aground=touched,
        bows_cut=sum(passing.bow_cut for passing in passings),
        breaches=sum(passing.breach is not None for passing in passings),
        lapses=faults,
        orders=len(order_seconds(voyage)),
        slices_unadvised=voyage.unadvised.total(),
        time_over_hindsight=time_over("hindsight_s"),
        time_over_master=time_over("master_s"),
        passings=passings,
        slice_ms=voyage.slice_ms,
    )


def order_seconds(voyage: Voyage) -> list[int]:
    """When advice came that differs enough from the last such to be a new one."""
    scenario, seconds = voyage.scenario, []
    last = scenario.course_deg, 0 if scenario.berthed else scenario.ship.service_speed_kn * KNOT_MPS
    for second, (course_deg, speed_mps) in enumerate(voyage.ordered.tolist()):
        turn_deg = abs(signed_deg(course_deg - last[0]))
        if turn_deg >= ORDER_DEG or abs(speed_mps - last[1]) >= ORDER_MPS:
            seconds.append(second)
            last = course_deg, speed_mps
    return seconds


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
        "hulls_too_close": sum(s.hulls_too_close for s in scores),
        "no_safe_plan": sum(s.no_safe_plan_spells > 0 for s in scores),
        "no_safe_plan_spells": sum(s.no_safe_plan_spells for s in scores),
        "aground": sum(s.outcome == "aground" for s in scores),
        "hull_aground": sum(s.hull_aground for s in scores),
        "late": sum(s.outcome == "late" for s in scores),
        "bows_cut": sum(s.bows_cut for s in scores),
        "colreg_breaches": sum(s.breaches for s in scores),
        "lapses": sum(bool(s.lapses) for s in scores),
        "faultless": sum(not s.faults for s in scores),
        "slices_unadvised": sum(s.slices_unadvised for s in scores),
        "median_closest_m": percentile(
            [s.closest_m for s in scores if s.closest_m is not None], 50
        ),
        "median_orders": percentile([s.orders for s in scores], 50),
        "p90_orders": percentile([s.orders for s in scores], 90),
        "time_over_hindsight": mean("time_over_hindsight"),
        "time_over_master": mean("time_over_master"),
        "slice_p99_ms": percentile([ms for s in scores for ms in s.slice_ms], 99),
    }
