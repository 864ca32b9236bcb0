"""Own ship, from the position source and the compass that are believed."""

import math

from onboard.config import Settings
from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M
from onboard.nmea.reports import Heading
from onboard.picture.hull import Hull, to_centre_m
from onboard.picture.integrity.compass import HEADING_AGE_S, Compasses, strongest_stream_mps
from onboard.picture.integrity.position import Positions
from onboard.picture.scene import Own
from onboard.picture.track import Track

_STEERAGE_MPS = 0.5
_PROVES_DOUBLE_ENDED_S = 10.0


class Reading:
    """The latest value from a simple instrument."""

    def __init__(self) -> None:
        self.time_s, self.value = -math.inf, 0.0

    def take(self, time_s: float, value: float) -> None:
        self.time_s, self.value = time_s, value

    def at(self, now_s: float, age_s: float = HEADING_AGE_S) -> float | None:
        return self.value if now_s - self.time_s <= age_s else None


class LeadingEnd:
    """Whether a double-ender runs with the end that her compass calls the stern."""

    def __init__(self, settings: Settings) -> None:
        self.reversed = False
        self._settings, self._double_ended = settings, settings.ship.double_ended
        self._astern_s = math.inf  # since when
        self._berthed = False

    def update(self, now_s: float, track: Track, bow_deg: float, log_mps: float | None) -> None:
        if self._double_ended is False:
            return
        ahead_mps = track.speed_mps * math.cos(math.radians(track.course_deg - bow_deg))
        astern_mps = ahead_mps if self.reversed else -ahead_mps
        least_mps = strongest_stream_mps(self._settings.ship.service_speed_kn)
        if self._double_ended:
            # No stream sets her out of her slip, and none shows on the log.
            if track.speed_mps < _STEERAGE_MPS or self._berthed:
                self._berthed = self._at_terminal(track) and -astern_mps < _STEERAGE_MPS
            if self._berthed or abs(log_mps or 0) > max(abs(astern_mps) / 2, _STEERAGE_MPS):
                least_mps = _STEERAGE_MPS
        drifting = log_mps is not None and abs(log_mps) < _STEERAGE_MPS and not self._double_ended
        self._astern_s = (
            math.inf if astern_mps < least_mps or drifting else min(self._astern_s, now_s)
        )
        if now_s - self._astern_s >= (0 if self._double_ended else _PROVES_DOUBLE_ENDED_S):
            self.reversed, self._double_ended, self._astern_s = not self.reversed, True, math.inf

    def _at_terminal(self, track: Track) -> bool:
        route = self._settings.route
        return any(
            track.miss_m(track.time_s, terminal.lat, terminal.lon) <= route.arrival_radius_m
            for terminal in route.terminals
        )


class OwnShip:
    def __init__(self, settings: Settings) -> None:
        self.positions, self.compasses = Positions(), Compasses(settings.ship)
        self.log, self.turn = Reading(), Reading()
        self.leading_end = LeadingEnd(settings)
        self.variation_deg: float | None = None
        self._ship = settings.ship

    def heading(self, time_s: float, source: str, report: Heading) -> None:
        if report.true:
            self.compasses.heading(time_s, source, report, report.heading_deg)
        elif self.variation_deg is not None:
            true_deg = (report.heading_deg + self.variation_deg) % 360
            self.compasses.heading(time_s, source, report, true_deg)

    def forget_transponder(self) -> None:
        self.positions.forget_transponder()
        self.compasses.forget_transponder()

    def bow_deg(self, now_s: float) -> float | None:
        """What the compass shows, whichever end leads."""
        if (compass := self.compasses.in_use(now_s)) is None:
            return None
        return (compass.heading_deg + self._turned_deg(compass.pulse.heard_s, now_s)) % 360

    def _turned_deg(self, since_s: float, now_s: float) -> float:
        return (self.turn.at(now_s, 2.0) or 0.0) * min(now_s - since_s, 2.0)

    def at(
        self, now_s: float, offset_s: float, track: Track, bow_deg: float | None, hull: Hull
    ) -> Own:
        length_m, beam_m, size_from = self.size(hull)
        ahead_m, starboard_m = hull.ahead_m, hull.starboard_m
        if self._ship.gps_to_bow_m is not None:
            ahead_m = self._ship.gps_to_bow_m - length_m / 2
        if self._ship.gps_to_port_m is not None:
            starboard_m = beam_m / 2 - self._ship.gps_to_port_m
        east_m = north_m = 0.0
        if bow_deg is not None or track.speed_mps > _STEERAGE_MPS:
            along_deg = track.course_deg if bow_deg is None else bow_deg
            east_m, north_m = to_centre_m(ahead_m, starboard_m, along_deg)
        run_s = now_s - track.time_s
        lat, lon = track.moved(east_m + track.east_mps * run_s, north_m + track.north_mps * run_s)
        course_deg = (track.course_deg + self._turned_deg(track.time_s, now_s)) % 360
        log_mps = self.log.at(now_s)
        if bow_deg is not None:
            self.leading_end.update(now_s, track, bow_deg, log_mps)
            if self.leading_end.reversed:
                bow_deg, log_mps = (bow_deg + 180) % 360, log_mps and abs(log_mps)
        return Own(
            *(lat, lon, track.speed_mps, course_deg, bow_deg, length_m, beam_m),
            trail=track.trail_in_utc(offset_s),
            size_from=size_from,
            water_speed_mps=log_mps,
            turn_deg_s=self.turn.at(now_s),
        )

    def size(self, hull: Hull) -> tuple[float, float, str]:
        """Length, beam, and where the length came from."""
        ship = self._ship
        if ship.length_m is not None:
            length_m, size_from = ship.length_m, "settings"
        elif hull.length_m > 0:
            length_m, size_from = hull.length_m, "ais"
        else:
            length_m, size_from = PAPER_LENGTH_M, "default"
        beam_m = ship.beam_m or (hull.beam_m if hull.beam_m > 0 else PAPER_BEAM_M)
        return length_m, beam_m, size_from
