"""Track history as the bridge of one of its ships would have seen it, and what came next."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from onboard.advice.predict.nearby import NEAR_M
from onboard.geo import Array, Frame, bearing_deg, norm
from onboard.picture.scene import Fix, Own, Scene, Traffic
from onboard.picture.track import TRAIL_S
from onboard.shore.history import Track, Vessel
from onboard.shore.training.pattern.tracks import OLDEST_S, join_tracks, sailed_mps

STEP_S = 30.0


class Watch(NamedTuple):
    scene: Scene
    fixes: Array  # of the runs: each target's latest
    own_fix: int


class Watches:
    """A span of history. A velocity that was not reported is the one since the fix before."""

    def __init__(self, tracks: Iterable[Track], vessels: Mapping[int, Vessel]) -> None:
        self.runs, reported_mps = join_tracks(tracks)
        runs, self._vessels = self.runs, vessels
        velocity_mps = np.where(np.isnan(reported_mps), sailed_mps(runs), reported_mps)
        self._known = np.isfinite(velocity_mps[:, 0])
        self._velocity_mps = np.nan_to_num(velocity_mps)
        columns = runs.time_s, runs.lat, runs.lon, *self._velocity_mps.T
        self._fixes = list(map(Fix._make, np.transpose(columns).tolist()))
        self._oldest = np.maximum(np.searchsorted(runs.clock_s, runs.clock_s - TRAIL_S), runs.first)
        self._starts = np.unique(runs.first)
        lengths_m = {mmsi: vessel.length_m for mmsi, vessel in vessels.items()}
        self._length_m = np.array([lengths_m[mmsi] for mmsi in runs.ids.tolist()], float)

    def busiest(self, count: int) -> list[int]:
        """The ferries with the most fixes at speed; any vessels, if none is known as a ferry."""
        ids, ship = np.unique(self.runs.ids, return_inverse=True)
        fixes = np.bincount(ship, norm(self._velocity_mps) > 1.5)
        ranked: list[int] = ids[np.argsort(-fixes, kind="stable")].tolist()
        return ([mmsi for mmsi in ranked if self._vessels[mmsi].ferry] or ranked)[:count]

    def watch(self, mmsi: int, step_s: float = STEP_S) -> Iterator[Watch]:
        runs, starts = self.runs, self._starts
        first_s, last_s = runs.time_s[starts], runs.time_s[runs.last[starts]]
        ours = runs.ids[starts] == mmsi
        for start_s, end_s in zip(first_s[ours], last_s[ours], strict=True):
            for now_s in np.arange(np.ceil(start_s / step_s) * step_s, end_s, step_s).tolist():
                fixes = runs.fix_before(starts[(first_s <= now_s) & (now_s < last_s)], now_s)
                own = runs.ids[fixes] == mmsi
                yield self._seen(now_s, int(fixes[own][0]), fixes[~own])

    def _trail(self, fix: int) -> list[Fix]:
        return self._fixes[self._oldest[fix] : fix + 1]

    def _seen(self, now_s: float, own_fix: int, fixes: Array) -> Watch:
        runs, (then_s, lat, lon, *_) = self.runs, self._fixes[own_fix]
        own_mps = self._velocity_mps[own_fix]
        frame = Frame(*Frame(lat, lon).to_degrees(own_mps * (now_s - then_s)))
        motion = float(norm(own_mps)), float(bearing_deg(own_mps))
        own = Own(frame.lat, frame.lon, *motion, None, 30.0, 8.0, self._trail(own_fix))
        age_s = now_s - runs.time_s[fixes]
        position_m = frame.to_metres(runs.lat[fixes], runs.lon[fixes])
        position_m += self._velocity_mps[fixes] * age_s[:, None]
        kept = (age_s <= OLDEST_S) & (norm(position_m) <= NEAR_M)
        fixes, position_m, count = fixes[kept], position_m[kept], int(kept.sum())
        lat, lon = frame.to_degrees(position_m)
        traffic = Traffic(
            ids=runs.ids[fixes].tolist(),
            names=[None] * count,
            lat=lat,
            lon=lon,
            position_m=position_m,
            velocity_mps=self._velocity_mps[fixes],
            length_m=self._length_m[fixes],
            age_s=age_s[kept],
            lost=np.zeros(count, bool),
            domain_m=np.zeros(count),
            trails=[self._trail(fix) for fix in fixes.tolist()],
            motion_known=self._known[fixes],
        )
        return Watch(Scene(now_s, own, traffic), fixes, own_fix)

    def later(self, watch: Watch, about_s: Array) -> tuple[Array, Array]:
        """Each target's real fix nearest to each of `about_s` on: when, and where from own ship.

        Nothing is interpolated. The time is NaN where no fix is within a third of that asked for.
        """
        runs, (scene, fixes, _) = self.runs, watch
        fixes = fixes[:, None]
        before = runs.fix_before(fixes, scene.time_s + about_s)
        after = np.minimum(before + 1, runs.last[fixes])
        early_s, late_s = (abs(runs.time_s[of] - scene.time_s - about_s) for of in (before, after))
        found = np.where(early_s < late_s, before, after)
        lead_s = runs.time_s[found] - scene.time_s
        lead_s[np.minimum(early_s, late_s) > about_s / 3] = np.nan
        assert scene.own is not None
        frame = Frame(scene.own.lat, scene.own.lon)
        return lead_s, frame.to_metres(runs.lat[found], runs.lon[found])

    def extent(self) -> dict[str, list[float]]:
        """When and where these tracks are, as the prior's file states it."""
        columns = {name: getattr(self.runs, name) for name in ("time_s", "lat", "lon")}
        return {name: [float(of.min()), float(of.max())] for name, of in columns.items()}

    def within(self, extent: dict[str, list[float]]) -> Array:
        """For each fix."""
        inside = np.ones(len(self.runs), bool)
        for name, (least, most) in extent.items():
            inside &= (getattr(self.runs, name) >= least) & (getattr(self.runs, name) <= most)
        return inside
