"""How well a survey of each ferry's earlier days fits the days that she sailed afterwards.

python benchmarks/survey.py ../shared/data/tracks/new-york-2020-12 --until 2020-12-04
"""

import argparse
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import shapely

from onboard.config import Settings
from onboard.errors import UserError
from onboard.geo import bearing_deg, norm, signed_deg
from onboard.picture.geometry.cpa import cross
from onboard.shore.history import open_history
from onboard.shore.survey import steps
from onboard.shore.survey.calls import find_calls, find_passages
from onboard.shore.survey.sailing import LONGEST_STEP_S, UNDER_WAY_MPS, Sailing

OPEN_WATER_M = 250.0


def later_passages(found, track):
    """Each passage of a later track that has a leg, and that leg."""
    ship, terminals = Sailing.of(track, found.frame), [each.value for each in found.terminals]
    legs = {(each.value.origin, each.value.destination): each.value for each in found.legs}
    within_m = found.settings["route.arrival_radius_m"].value + 40
    for passage in find_passages(ship, find_calls(ship, found.metres(terminals), within_m)):
        leg = legs.get(tuple(terminals[end].name for end in passage.pair))
        if leg and passage.seen_throughout:
            yield passage, leg


def fit(found, track):
    ship = Sailing.of(track, found.frame)
    under_way = (ship.speed_mps > UNDER_WAY_MPS) & (ship.step_s <= LONGEST_STEP_S)
    count = Counter(sailed_m=ship.step_m[under_way].sum())
    for passage, leg in later_passages(found, track):
        corners_m, step_m = found.metres(leg.waypoints), np.diff(passage.place_m, axis=0)
        stretch_m = np.diff(corners_m, axis=0)
        lines = shapely.linestrings(np.stack([corners_m[:-1], corners_m[1:]], 1))[:, None]
        middle_m = passage.place_m[:-1] + step_m / 2
        on = shapely.distance(lines, shapely.points(middle_m)).argmin(axis=0)
        off_deg = np.abs(signed_deg(bearing_deg(step_m) - bearing_deg(stretch_m)[on]))
        open_s = np.diff(passage.time_s) * clear_of_ends(middle_m, corners_m)
        on = shapely.distance(lines, shapely.points(passage.place_m)).argmin(axis=0)
        port_m = cross(stretch_m[on], passage.place_m - corners_m[on]) / norm(stretch_m)[on]
        limits_m = np.array([(end.port_m, end.starboard_m) for end in leg.waypoints[1:]])[on]
        count.update(
            passages=1,
            on_legs_m=norm(step_m).sum(),
            open_s=open_s.sum(),
            off_course_s=open_s[off_deg >= 20].sum(),
            fixes=len(port_m),
            within=((port_m <= limits_m[:, 0]) & (-port_m <= limits_m[:, 1])).sum(),
            turns=clear_of_ends(corners_m, corners_m).sum(),
        )
    return count


def clear_of_ends(places_m, corners_m):
    return norm(places_m[:, None] - corners_m[[0, -1]]).min(axis=1) > OPEN_WATER_M


def line(name, count):
    def share(part, whole):
        return count[part] / max(count[whole], 1)

    return (
        f"{name:<30}{count['passages']:>9}{share('on_legs_m', 'sailed_m'):>10.0%}"
        f"{share('off_course_s', 'open_s'):>10.1%}{share('within', 'fixes'):>11.0%}"
        f"{share('turns', 'passages'):>7.1f}"
    )


@contextmanager
def split_history(tracks, until):
    """The history before a UTC time, and each vessel's track from then on."""
    until_s = datetime.fromisoformat(until).replace(tzinfo=UTC).timestamp()
    with open_history([tracks], progress=False) as history:
        later = {track.mmsi: track for track in history.tracks(until_s)}
        history.db.execute("DELETE FROM fixes WHERE time_s >= ?", [until_s])
        yield history, later


def survey_of(history, known):
    history.db.begin()  # a survey drops what is far from her, which the next may need
    try:
        return steps.survey(replace(history), known, known.ship.mmsi)
    finally:
        history.db.rollback()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", type=Path)
    parser.add_argument("--until", required=True, help="the survey sees nothing from this UTC time")
    parser.add_argument("--water", type=Path)
    parser.add_argument("--mmsi", type=int, nargs="*")
    args = parser.parse_args()
    print(f"{'Ferry':<30} passages  on a leg  20° off  in limits  turns")
    total = Counter()
    with split_history(args.tracks, args.until) as (history, later):
        for mmsi in args.mmsi or [mmsi for mmsi in later if history.vessels[mmsi].ferry]:
            known = Settings.model_validate(
                {"ship": {"mmsi": mmsi}, "route": {"water": args.water}}
            )
            try:
                found = survey_of(history, known)
            except UserError as error:
                print(f"{mmsi} {str(error)[:60]}")
                continue
            count = fit(found, later[mmsi])
            print(line(f"{mmsi} {found.title}", count), flush=True)
            total.update(count)
    print(line("All", total))


if __name__ == "__main__":
    main()
