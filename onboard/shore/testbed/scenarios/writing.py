"""A second pass over the history, which writes out the chosen situations."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from onboard.geo import Array, norm
from onboard.shore.simulation.scenario import save_scenario
from onboard.shore.testbed import features
from onboard.shore.testbed.finding.fleet import Fleet
from onboard.shore.testbed.finding.scan import Stretch
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.grouping import wording
from onboard.shore.testbed.scenarios.building import closest, fair_part, scenario
from onboard.shore.testbed.scenarios.observed import STEP_S, Fixes, Observed
from onboard.shore.testbed.situations import MINUTE_S, REACH_M, with_targets
from onboard.shore.testbed.store import TRAINING, WATER, Cluster, Drawing, points

CLOSING_M = 20.0
TARGETS_DRAWN = 30


@dataclass(frozen=True)
class Situation:
    row: int  # of the scan
    start: datetime
    seen: Observed
    speed_kn: float
    swing_deg: float
    targets: list[wording.Told]


def revisit(
    stretch: Stretch, rows: Array, columns: dict[str, Array], fleet: Fleet
) -> Iterator[Situation]:
    """Those situations of the scan, given in its order, that lie in this stretch."""
    everyone = stretch.windows
    wanted = columns["minute"][rows] << 32 | columns["mmsi"][rows]
    _, own_rows, here = np.intersect1d(
        everyone.minute << 32 | everyone.mmsi, wanted, assume_unique=True, return_indices=True
    )
    scan_rows, fixes = iter(rows[here].tolist()), Fixes(stretch.fixes)
    window_s = (everyone.lat.shape[1] - 1) * MINUTE_S
    for found in with_targets(everyone, own_rows):
        quadrants, meetings = features.quadrants(found).tolist(), features.meetings(found).tolist()
        heard_s = np.nanargmin(norm(found.offset_m), axis=1) * MINUTE_S
        types = fleet.ship_type[fleet.rows(found.targets.mmsi)].tolist()
        swing_deg = np.ptp(np.unwrap(found.own.cog_deg, period=360, axis=1), axis=1)
        bounds = np.searchsorted(found.situation, np.arange(len(found.own.mmsi) + 1))
        for n, mmsi in enumerate(found.own.mmsi.tolist()):
            hers, start_s = range(bounds[n], bounds[n + 1]), int(found.own.minute[n]) * MINUTE_S
            ships = np.append(mmsi, found.targets.mmsi[hers])
            seen = fixes.observed(ships, np.append(0, heard_s[hers]), start_s, window_s)
            closest_m = seen.ranges_m.min(axis=1).tolist()
            met = [
                wording.Told(
                    least_m,
                    types[row],
                    features.MeetingKind(meetings[row]),
                    [quadrant for quadrant in quadrants[row] if quadrant >= 0],
                    first_m > least_m + CLOSING_M,
                )
                for row, least_m, first_m in zip(hers, closest_m, seen.ranges_m[:, 0], strict=True)
            ]
            start, speed_kn = datetime.fromtimestamp(start_s, UTC), found.own.sog_kn[n].mean()
            yield Situation(next(scan_rows), start, seen, speed_kn, swing_deg[n], met)


def write_cluster(
    situation: Situation, about: dict[str, Any], fleet: Fleet, waters: Waters, folder: Path
) -> Cluster:
    """Save the scenario of the cluster that `about` describes."""
    seen = situation.seen
    start, end, flaw = fair_part(seen, fleet, waters)
    closest_m, both_m, nearest = closest(seen, start, end)
    meetings = sorted({met.meeting for met in situation.targets})
    cluster = Cluster(
        **about,
        meetings=[meeting.name.lower().replace("_", " ") for meeting in meetings],
        mmsi=seen.mmsi,
        time=f"{situation.start:%Y-%m-%dT%H:%MZ}",
        from_s=start * STEP_S,
        to_s=end * STEP_S,
        closest_m=round(min(closest_m, REACH_M)),
        set_aside=flaw,
        sentence=_sentence(situation, about["area"], fleet),
        drawing=_drawing(seen, both_m, nearest),
    )
    _save(
        situation,
        (start, end),
        fleet,
        folder,
        cluster.scenario,
        cluster.sentence,
        cluster.situations,
    )
    return cluster


def write_training(situation: Situation, fleet: Fleet, waters: Waters, folder: Path) -> str | None:
    """Save a scenario to train on, if it is a fair one, and give its name."""
    start, end, flaw = fair_part(situation.seen, fleet, waters)
    if flaw:
        return None
    path = Path(TRAINING, f"{situation.start:%Y%m%d-%H%M}-{situation.seen.mmsi}.toml")
    _save(
        situation,
        (start, end),
        fleet,
        folder,
        path,
        _sentence(situation, wording.ANY_AREA, fleet),
        1,
    )
    return path.stem


def _save(
    situation: Situation,
    steps: tuple[int, int],
    fleet: Fleet,
    folder: Path,
    path: Path,
    sentence: str,
    weight: int,
) -> None:
    sailed = scenario(
        situation.seen,
        *steps,
        fleet,
        name=path.stem,
        description=f"{situation.start:%Y-%m-%d %H:%M} UTC. {sentence}",
        water=folder / WATER,
        weight=weight,
        seed=situation.row,
    )
    save_scenario(sailed, folder / path)


def _sentence(situation: Situation, area: str, fleet: Fleet) -> str:
    own = fleet.label(situation.seen.mmsi)
    return wording.sentence(area, own, situation.speed_kn, situation.swing_deg, situation.targets)


def _drawing(seen: Observed, both_m: Array, nearest: int) -> Drawing:
    minutes = slice(None, None, MINUTE_S // STEP_S)
    order = np.argsort(seen.ranges_m.min(axis=1), kind="stable")
    order = np.append(nearest, order[order != nearest])[:TARGETS_DRAWN]
    return Drawing(
        lat=seen.frame.lat,
        lon=seen.frame.lon,
        own=points(seen.own_m[minutes]),
        targets=[points(track) for track in seen.targets_m[order, minutes]],
        closest=points(both_m),
    )
