"""Track history, rebuilt as the sentences that one vessel's bridge would have had."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from onboard.errors import UserError
from onboard.events import Line
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, vector
from onboard.nmea import encode
from onboard.nmea.clock import GAP_S
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.replay.window import Window
from onboard.shore.history import History, Track
from onboard.text import utc

SOURCE = "history"
RADIO_RANGE_M = 6000
LEAD_S = 400  # played before own ship moves, so that the picture has filled
HOUR_S = 3600
JOINED_S = 400  # a longer gap in a track is bridged only if the vessel lay still
STILL_M = 100
DENSE_S = 30  # between fixes this close, the reported motion is better than the curve's
FAST_MPS = 14 * KNOT_MPS  # a transponder reports more often above this
REPORT_S, FAST_REPORT_S, STATIC_S = 10, 5, 360
FERRIES_SHOWN = 8


class Curve:
    """A vessel's fixes, joined by a curve that does not overshoot where she stops at a pier."""

    def __init__(self, track: Track, frame: Frame, joined_s: float = JOINED_S) -> None:
        self._track, places_m = track, frame.to_metres(track.lat, track.lon)
        self._curve = PchipInterpolator(track.time_s, places_m)
        self._gaps_s = np.diff(track.time_s)
        still = (norm(np.diff(places_m, axis=0)) < STILL_M) & (self._gaps_s <= HOUR_S)
        self._joined = still | (self._gaps_s <= joined_s)
        self._reported_mps = vector(track.sog_kn * KNOT_MPS, track.cog_deg)

    def at(self, times_s: Array) -> tuple[Array, Array]:
        """Positions, NaN where the history does not say, and velocities."""
        fixes_s = self._track.time_s
        gap = (np.searchsorted(fixes_s, times_s) - 1).clip(0, len(fixes_s) - 2)
        known = self._joined[gap] & (times_s >= fixes_s[0]) & (times_s <= fixes_s[-1])
        reported = np.column_stack([np.interp(times_s, fixes_s, v) for v in self._reported_mps.T])
        use = (self._gaps_s[gap] <= DENSE_S) & np.isfinite(reported).all(1)
        return (
            np.where(known[:, None], self._curve(times_s), np.nan),
            np.where(use[:, None], reported, self._curve(times_s, 1)),
        )


def as_heard(history: History, mmsi: int | None, window: Window) -> Iterator[Line]:
    """Own ship's GPS and the traffic's AIS, less the long spells in which she lay idle."""
    track = _own_track(history, mmsi)
    first_s, last_s = track.time_s[0], track.time_s[-1]
    start_s, end_s = max(first_s, window.start_s - LEAD_S), min(last_s, window.end_s + 1)
    if end_s <= max(start_s, window.start_s):
        raise UserError(
            f"nothing lies within --from and --to: the history has vessel {mmsi} "
            f"from {utc(first_s)} to {utc(last_s)} UTC"
        )
    frame = Frame(float(np.median(track.lat)), float(track.lon[len(track.lon) // 2]))
    # A shorter gap would not start the picture afresh, and would pass for a loss of GPS.
    own = Curve(track, frame, GAP_S + 1)
    for times_s in _spells(own, int(start_s) + 1, int(end_s) + 1):
        own_m, own_mps = own.at(times_s)
        lines = list(_own_lines(history, track.mmsi, frame, times_s, own_m, own_mps))
        lines += traffic(history, track.mmsi, frame, times_s, own_m)
        yield from sorted(lines, key=attrgetter("stamp_s"))


def first_heard_s(history: History, mmsi: int | None) -> float:
    return float(_own_track(history, mmsi).time_s[0])


def _own_track(history: History, mmsi: int | None) -> Track:
    if mmsi in history.vessels:
        (track,) = history.tracks(mmsi=mmsi)
        if len(track.time_s) > 1:
            return track
    counts = history.db.execute("SELECT mmsi FROM fixes GROUP BY 1 ORDER BY count(*) DESC, 1")
    vessels = [history.vessels[number] for (number,) in counts.fetchall()]
    likely = ([vessel for vessel in vessels if vessel.ferry] or vessels)[:FERRIES_SHOWN]
    named = ", ".join(f"{vessel.mmsi} {vessel.name or ''}".strip() for vessel in likely)
    lack = f"has no track of vessel {mmsi}" if mmsi else "needs --mmsi to say which is own ship"
    raise UserError(f"the history {lack}; those with the most fixes are {named}")


def _spells(own: Curve, start_s: int, end_s: int) -> Iterator[Array]:
    """The seconds to play, at most an hour's at a time."""
    reach_s = LEAD_S + int(GAP_S)
    for hour_s in range(start_s, end_s, HOUR_S):
        times_s = np.arange(hour_s - 2 * reach_s, min(hour_s + HOUR_S, end_s) + 2 * reach_s)
        place_m, velocity_mps = own.at(times_s)
        known = np.isfinite(place_m[:, 0])
        moving = known & (norm(velocity_mps) > 4 * STOPPED_MPS)
        # Widened and then narrowed, so that what is left out is always long enough for a gap.
        wanted = minimum_filter1d(maximum_filter1d(moving, 2 * reach_s + 1), 2 * int(GAP_S) + 1)
        wanted &= known & (times_s >= hour_s) & (times_s < min(hour_s + HOUR_S, end_s))
        if wanted.any():
            yield times_s[wanted]


def _states(frame: Frame, times_s: Array, place_m: Array, velocity_mps: Array) -> Iterator[tuple]:
    columns = times_s, *frame.to_degrees(place_m), norm(velocity_mps), bearing_deg(velocity_mps)
    return zip(*(column.tolist() for column in columns), strict=True)


def _static(history: History, mmsi: int, *, own: bool = False) -> list[str]:
    vessel = history.vessels[mmsi]
    about = mmsi, vessel.name, vessel.length_m, vessel.beam_m
    return encode.ais_static(*about, ship_type=vessel.ship_type or 0, own=own)


def _own_lines(
    history: History, mmsi: int, frame: Frame, times_s: Array, place_m: Array, velocity_mps: Array
) -> Iterator[Line]:
    """There is no compass: a heading made from the course would only repeat it."""
    static, static_due_s = _static(history, mmsi, own=True), 0
    for time_s, *fix in _states(frame, times_s, place_m, velocity_mps):
        yield Line(SOURCE, encode.rmc(time_s, *fix), time_s)
        if time_s % FAST_REPORT_S == 0:
            yield Line(SOURCE, encode.ais_position(mmsi, *fix, time_s=time_s, own=True), time_s)
        if time_s >= static_due_s:
            static_due_s = time_s + STATIC_S
            yield from (Line(SOURCE, text, time_s) for text in static)


def traffic(
    history: History, own_mmsi: int, frame: Frame, times_s: Array, own_m: Array
) -> Iterator[Line]:
    """Every other vessel's reports within radio range of `own_m`, one vessel after another."""
    for track in history.tracks(int(times_s[0]) - 2 * HOUR_S, int(times_s[-1]) + 2 * HOUR_S):
        if track.mmsi == own_mmsi or len(track.time_s) < 2:
            continue
        # The MMSI sets her place in the cycle, so that ships do not all report at once.
        slots = (times_s + track.mmsi) % FAST_REPORT_S == 0
        due_s = times_s[slots]
        place_m, velocity_mps = Curve(track, frame).at(due_s)
        heard = ((due_s + track.mmsi) % REPORT_S == 0) | (norm(velocity_mps) > FAST_MPS)
        heard &= norm(place_m - own_m[slots]) <= RADIO_RANGE_M
        static_due_s = 0
        for time_s, *fix in _states(frame, due_s[heard], place_m[heard], velocity_mps[heard]):
            yield Line(SOURCE, encode.ais_position(track.mmsi, *fix, time_s=time_s), time_s)
            if time_s >= static_due_s:
                static_due_s = time_s + STATIC_S
                yield from (Line(SOURCE, text, time_s) for text in _static(history, track.mmsi))
