"""Tracks to the arrays of one slice."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from onboard.geo import Frame, norm, signed_deg, vector
from onboard.picture.geometry.cpa import closest_on_run
from onboard.picture.scene import Fix, Own, Traffic
from onboard.picture.targets import MOTION_BYTES, ROW, Target

_DEGREE_M = 111_200.0
_DANGER_WITHIN_S = 720.0


class _Trails(Sequence[Sequence[Fix]]):
    """Few trails are ever asked for, so each is copied only then."""

    def __init__(self, tracks: list[Target], offset_s: float) -> None:
        self._tracks, self._offset_s = tracks, offset_s
        self._copied: dict[int, Sequence[Fix]] = {}

    def __len__(self) -> int:
        return len(self._tracks)

    def __getitem__(self, row: Any) -> Any:
        if row not in self._copied:
            self._copied[row] = self._tracks[row].trail_in_utc(self._offset_s)
        return self._copied[row]


def advance(
    ships: list[Target],
    echoes: dict[int, Target],
    now_s: float,
    offset_s: float,
    own: Own | None,
    domain_m: float,
) -> Traffic:
    """Those that only radar sees come last. `echoes` holds its view of the others, if any."""
    tracks, rows = ships, [ship.row for ship in ships]
    if echoes:
        tracks = [_better(ship, echoes.get(ship.id), now_s) for ship in ships]
        rows = [
            ship.row if track is ship else track.row[:MOTION_BYTES] + ship.row[MOTION_BYTES:]
            for ship, track in zip(ships, tracks, strict=True)
        ]
    table = np.frombuffer(bytearray().join(rows)).reshape(-1, ROW.size // 8)
    lat, lon, _, _, time_s, lost_s, heading_deg, motion_known, *said = table.T
    length_m, beam_m, draught_m, ship_type, status, blue_sign = said
    velocity_mps, age_s = table[:, 2:4], np.maximum(now_s - time_s, 0.0)
    run_m = velocity_mps * age_s[:, None]
    if own is None:
        lon = signed_deg(lon + run_m[:, 0] / (_DEGREE_M * np.cos(np.radians(lat))))
        lat, position_m = lat + run_m[:, 1] / _DEGREE_M, np.full_like(run_m, np.nan)
    else:
        frame = Frame(own.lat, own.lon)
        position_m = frame.to_metres(lat, lon) + run_m
        lat, lon = frame.to_degrees(position_m)
    ids = [ship.id for ship in ships]
    on_radar = np.zeros(len(ids), bool)
    if echoes or (ids and ids[-1] < 0):
        on_radar[:] = [target_id < 0 or target_id in echoes for target_id in ids]
    return Traffic(
        ids=ids,
        names=[ship.hull.name for ship in ships],
        lat=lat,
        lon=lon,
        position_m=position_m,
        velocity_mps=velocity_mps,
        length_m=length_m,
        age_s=age_s,
        lost=lost_s < now_s,
        domain_m=np.full(len(ids), domain_m),
        trails=_Trails(tracks, offset_s),
        beam_m=beam_m,
        heading_deg=heading_deg,
        classes=[ship.kind for ship in ships],
        motion_known=motion_known > 0,
        on_radar=on_radar,
        status=status.astype(int),
        ship_type=ship_type.astype(int),
        blue_sign=blue_sign > 0,
        draught_m=draught_m,
    )


def _better(ship: Target, echo: Target | None, now_s: float) -> Target:
    """AIS is the more exact, for as long as it is heard."""
    return echo if echo and ship.lost_s < now_s and echo.time_s > ship.time_s else ship


def least_wanted(traffic: Traffic, own: Own | None, keep: int) -> list[int]:
    """The ids to drop at the limit: those that stay far off or, without a fix, the oldest."""
    score = traffic.age_s
    if own is not None:
        start_m = traffic.position_m
        relative_mps = traffic.velocity_mps - vector(own.speed_mps, own.course_deg)
        closest_m = closest_on_run(start_m, start_m + relative_mps * _DANGER_WITHIN_S)
        score = closest_m + 0.1 * norm(start_m)
    return [traffic.ids[row] for row in np.argsort(score, kind="stable")[keep:]]
