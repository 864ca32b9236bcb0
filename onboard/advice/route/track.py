"""The company's track of one leg, as something to steer by."""

from typing import Protocol

import numpy as np

from onboard.config.route import Leg
from onboard.geo import KNOT_MPS, Array, Frame, norm
from onboard.picture.geometry.passes import nearest_share

_REJOINING_M = 150.0  # the spacing of the places at which she may come back to the track
_REJOINING_RUN = 2.5  # she comes back over at least this many times her distance off
_SAMPLED_M = 10.0


class Guide(Protocol):
    def aim(self, points: Array) -> Array:
        """The point to steer for next."""

    def to_go_m(self, points: Array) -> Array: ...


class CompanyTrack:
    """It ends at the frame's origin. Points are (n, 2)."""

    def __init__(self, leg: Leg, frame: Frame, length_m: float) -> None:
        waypoints = leg.waypoints
        corners_m = frame.to_metres([w.lat for w in waypoints], [w.lon for w in waypoints])
        corners_m[-1] = 0
        real = np.flatnonzero(norm(np.diff(corners_m, axis=0)) > 1) + 1
        real = real if len(real) else np.array([len(waypoints) - 1])
        self.corners_m = corners_m[np.append(0, real)].astype(np.float32)
        self._runs_m = np.diff(self.corners_m, axis=0)
        self._lengths_m = np.maximum(norm(self._runs_m), 1e-3)
        self.rest_m = np.concatenate([np.cumsum(self._lengths_m[::-1])[::-1], [0]])  # by corner
        self._reach_m = max(length_m, 30.0)
        ends, usual_m = [waypoints[n] for n in real], max(60.0, 2 * length_m)
        limits_m = [[usual_m if m is None else m for m in (w.port_m, w.starboard_m)] for w in ends]
        self._limits_m = np.maximum(limits_m, length_m / 2).astype(np.float32)
        self.limits_mps = np.array([w.limit_kn or np.inf for w in ends]) * KNOT_MPS
        usual_mps = np.array([w.speed_kn or np.nan for w in ends]) * KNOT_MPS
        # One speed for the whole leg, since each change of it would be an order.
        known = np.flatnonzero(np.isfinite(usual_mps))
        known = known[np.argsort(usual_mps[known])]
        run_m = np.cumsum(self._lengths_m[known])
        self.usual_mps = usual_mps[known[run_m >= run_m[-1] / 2][0]] if len(known) else np.inf

    def _place(self, points: Array) -> tuple[Array, Array, Array]:
        """Each point's distance from the end, to starboard of the track, and outside its limit."""
        x, y = (points.T[:, None] - self.corners_m[:-1].T[..., None]).astype(np.float32)
        run_x, run_y = self._runs_m.T[..., None]
        share = nearest_share(-x, -y, run_x, run_y, 1.0)
        off_m2 = (x - share * run_x) ** 2 + (y - share * run_y) ** 2
        stretch = off_m2.argmin(0)
        at = stretch, np.arange(len(points))
        off_m, to_starboard = np.sqrt(off_m2[at]), (x * run_y - y * run_x)[at] > 0
        rest_m = self.rest_m[stretch] - share[at] * self._lengths_m[stretch]
        outside_m = off_m - self._limits_m[stretch, to_starboard.astype(np.intp)]
        return rest_m, np.where(to_starboard, off_m, -off_m), outside_m

    def to_starboard_m(self, points: Array) -> Array:
        return self._place(points)[1]

    def outside_m(self, points: Array) -> Array:
        """How far beyond the cross-track limit; negative within it."""
        return self._place(points)[2]

    def within_m(self, centre_m: Array, radius_m: float) -> tuple[float, float] | None:
        """The distances to go at which the track leaves a circle, and enters it."""
        rest_m = np.arange(0, self.rest_m[0] + 2 * _SAMPLED_M, _SAMPLED_M)
        rest_m = rest_m[norm(self._at(rest_m) - centre_m) < radius_m]
        return (float(rest_m[0]), float(rest_m[-1])) if len(rest_m) else None

    def _at(self, rest_m: Array) -> Array:
        axes = [np.interp(-rest_m, -self.rest_m, axis) for axis in self.corners_m.T]
        return np.array(axes, np.float32).T

    def to_go_m(self, points: Array) -> Array:
        rest_m, off_m, _ = self._place(points)
        return np.hypot(rest_m, off_m).astype(np.float32)

    def aim(self, points: Array) -> Array:
        """The next corner, or from outside the limits a nearer place on the track."""
        rest_m, off_m, outside_m = self._place(points)
        ahead_m = np.maximum(rest_m - self._reach_m - _REJOINING_RUN * np.abs(off_m), 0)
        corner_m = self.rest_m[np.searchsorted(-self.rest_m, -ahead_m)]
        rejoin_m = _REJOINING_M * np.floor(ahead_m / _REJOINING_M) * (outside_m > 0)
        return self._at(np.maximum(corner_m, rejoin_m))
