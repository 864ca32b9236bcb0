"""Own ship's position sources, checked against each other. One that is believed is used."""

import math
from itertools import combinations

from onboard.feeds.wrappers import input_of
from onboard.nmea.reports import Gnss, Velocity
from onboard.picture.integrity.assessment import MAX_SENSORS, TRANSPONDER, Assessment, Sensor
from onboard.picture.integrity.receiver import FIX_AGE_S, MAKING_WAY_MPS, STRAY_M, Receiver
from onboard.picture.track import Track

_FAIL_OVER_S = 2.5
_DATING_S = 1.5  # two sources date one fix this differently
_TURNING_MPS2 = 0.3
_RENAMED_S = 600.0
_TWINNED_S = 30.0


class Positions:
    def __init__(self) -> None:
        self.in_use: Receiver | None = None  # the last one that was believed
        self.gps: Receiver | None = None  # likewise, leaving out the transponder
        self.late_s: dict[str, float] = {}  # the inputs whose every fix arrives late
        self._receivers: dict[Sensor, Receiver] = {}
        self._spans_m: dict[tuple[Sensor, Sensor], float] = {}  # between two antennas
        self._disputed: set[tuple[Sensor, Sensor]] = set()

    def fix(self, time_s: float, source: str, report: Gnss, late_s: float = 0.0) -> bool:
        """False for a wild fix. The transponder's own lateness has to be given."""
        sensor = source, report.talker
        receiver = self._receivers.get(sensor)
        if receiver is None:
            if len(self._receivers) >= MAX_SENSORS:
                self._forget(min(self._receivers.values(), key=lambda one: one.pulse.heard_s))
            receiver = self._receivers[sensor] = Receiver(sensor)
        tame = receiver.fix(time_s, report, late_s)
        if not receiver.is_transponder:
            if receiver.late_s or self.late_s:
                self._time_input(time_s, input_of(source))
            if self.gps is None and receiver.track:
                self.in_use = self.gps = receiver
        elif self.in_use is None and receiver.track:
            self.in_use = receiver
        return tame

    def _time_input(self, now_s: float, name: str) -> None:
        delays_s = [
            one.late_s
            for one in self._receivers.values()
            if not one.is_transponder and one.track and now_s - one.arrived_s <= 2 * FIX_AGE_S
            if input_of(one.sensor[0]) == name
        ]
        if late_s := min(delays_s, default=0.0):
            self.late_s[name] = late_s
        else:
            self.late_s.pop(name, None)

    def velocity(self, time_s: float, source: str, report: Velocity) -> None:
        receiver = self._receivers.get((source, report.talker))
        if receiver is None and self.gps and self.gps.sensor[0] == source:
            receiver = self.gps
        if receiver:
            receiver.steer(time_s, report.speed_mps, report.course_deg)

    def transponders(self) -> list[Receiver]:
        return [one for one in self._receivers.values() if one.sensor[1] == TRANSPONDER]

    def forget_transponder(self) -> None:
        for receiver in self.transponders():
            self._forget(receiver)

    def _forget(self, receiver: Receiver) -> None:
        del self._receivers[receiver.sensor]
        self._spans_m = {
            pair: m for pair, m in self._spans_m.items() if receiver.sensor not in pair
        }
        if self.gps is receiver:
            self.gps = None
        if self.in_use is receiver:
            self.in_use = self.gps

    def track(self, now_s: float) -> Track | None:
        """Own ship's, if its source can still be believed."""
        used = self.in_use
        return None if used is None or used.outage(now_s) or used.fault(now_s) else used.track

    def judge(
        self, now_s: float, length_m: float, log_mps: float | None, found: Assessment
    ) -> None:
        for name in list(self.late_s):
            self._time_input(now_s, name)
        outages = {one: one.outage(now_s) for one in self._receivers.values()}
        live = [one for one, outage in outages.items() if outage is None]
        for one in live:
            if one.halted and (len(live) == 1 or abs(log_mps or 0) > MAKING_WAY_MPS):
                one.blame(now_s, "GPS position is frozen")
        rivals = self._compare(now_s, live, length_m) if len(live) > 1 else None
        sound = [one for one in live if not one.fault(now_s)]
        if sound:
            self._choose(now_s, sound)
        elif (last := self.in_use) is None:
            found.withhold_advice("no GPS fix" if self._receivers else "no GPS")
        elif outage := last.outage(now_s):
            found.withhold_advice(outage, last.pulse.heard_s)
        else:
            found.withhold_advice(last.fault(now_s) or "")
        if rivals:
            found.withhold_advice(f"{rivals[0].name} and {rivals[1].name} disagree on the position")
        for one, outage in outages.items():
            self._rate(
                now_s, one, outage or one.fault(now_s), one in (rivals or ()), bool(sound), found
            )

    def _choose(self, now_s: float, sound: list[Receiver]) -> None:
        """Another source has another antenna, so the one in use stays for as long as it can."""
        best = sound[0]
        if len(sound) > 1:
            best = max(
                sound,
                key=lambda one: (
                    not one.outage(now_s, _FAIL_OVER_S),
                    not one.is_transponder,
                    one is self.in_use,
                ),
            )
        self.in_use = best
        if not best.is_transponder:
            self.gps = best

    def _rate(
        self,
        now_s: float,
        one: Receiver,
        fault: str | None,
        disputed: bool,
        covered: bool,
        found: Assessment,
    ) -> None:
        key, used = f"position:{one.name}", self.in_use
        if fault:
            found.rate("position", one.name, "failed", fault, False)
            if not (covered and used and one.track and one.track.steered_s is not None):
                return
            if now_s - one.arrived_s > _RENAMED_S and not used.is_transponder:
                self._forget(one)  # a receiver changes its talker with the satellites in view
            # A transponder may report only as often as it transmits.
            elif not (one.is_transponder and fault == "GPS lost"):
                found.note(key, f"{one.name}: {fault}. Using {used.name}")
        elif disputed:
            found.rate("position", one.name, "doubtful", "another source disagrees", one is used)
        elif now_s - one.twinned_s < _TWINNED_S:
            reason = "two antennas share this talker, and one is followed"
            found.rate("position", one.name, "doubtful", reason, one is used)
            found.note(key, f"{one.name}: {reason}")
        else:
            found.rate("position", one.name, "good", "", one is used)

    def _compare(
        self, now_s: float, live: list[Receiver], length_m: float
    ) -> tuple[Receiver, Receiver] | None:
        """Blame what can be blamed. Returns two sources that disagree with neither to blame."""
        disputes, friends = [], dict.fromkeys(live, 0)
        for first, second in combinations(live, 2):
            pair = first.sensor, second.sensor
            excess_m = self._excess_m(pair, first.track, second.track, length_m)
            if excess_m > (STRAY_M / 2 if pair in self._disputed else STRAY_M):
                disputes.append((first, second))
                continue
            for one, witness in ((first, second), (second, first)):
                if witness.fault(now_s):
                    continue
                # The transponder often copies a GPS, so it adds no vote.
                friends[one] += not (one.is_transponder or witness.is_transponder)
                if excess_m <= 0 and one.fault(now_s) and _can_vouch(witness, one):
                    one.acquit()
        self._disputed = {(first.sensor, second.sensor) for first, second in disputes}
        for first, second in disputes:
            for one, other in ((first, second), (second, first)):
                if not other.fault(now_s) and (
                    one.fault(now_s) or _worse(one, other, friends[other] - friends[one])
                ):
                    one.blame(now_s, f"GPS position disagrees with {other.name}")
        return next((pair for pair in disputes if not any(one.fault(now_s) for one in pair)), None)

    def _excess_m(
        self,
        pair: tuple[Sensor, Sensor],
        first: Track | None,
        second: Track | None,
        length_m: float,
    ) -> float:
        """How much further apart two positions are than their antennas and dates explain."""
        if first is None or second is None:
            return -math.inf
        if first.time_s > second.time_s:
            first, second = second, first
        apart_m = second.miss_m(first.time_s, first.lat, first.lon)
        loose_m = _DATING_S * second.speed_mps + _TURNING_MPS2 * (second.time_s - first.time_s) ** 2
        if pair not in self._spans_m and apart_m < length_m + loose_m:
            self._spans_m[pair] = apart_m
        return apart_m - self._spans_m.get(pair, length_m) - loose_m - 5


def _can_vouch(witness: Receiver, one: Receiver) -> bool:
    """A copy of a faulty source agrees with it too, but has strayed as well or came later."""
    return witness.off_m < STRAY_M / 3 and witness.since_s < one.doubted_s and not one.frozen


def _worse(one: Receiver, other: Receiver, outvoted_by: int) -> bool:
    if one.halted != other.halted:
        return one.halted
    if outvoted_by:
        return outvoted_by > 0
    return one.off_m > max(STRAY_M / 2, 3 * other.off_m)
