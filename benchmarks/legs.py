"""New York legs, berth to berth, on surveyed settings among the traffic of a day not surveyed.

python benchmarks/legs.py ../shared/data/tracks/new-york-2020-12 \
    --water ../shared/suites/watches/new-york-water.geojson --legs 100 --jobs 2

Each case is a passage that a real ferry made. Own ship takes her place at the berth, and the other
ships sail as they were recorded. A passage is used only if the master's own track passes the same
scorer, which leaves out berths that the water file has ashore, and sisters moored alongside.
"""

import argparse
import math
from collections import Counter
from datetime import UTC, datetime
from itertools import chain, islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.interpolate import PchipInterpolator
from survey import later_passages, split_history, survey_of

from onboard.config import Settings, load_settings
from onboard.config.changes import with_changes
from onboard.config.vessel import Models
from onboard.geo import bearing_deg, norm
from onboard.shore.evaluation.score import score
from onboard.shore.evaluation.suite import sail_each
from onboard.shore.simulation.model import MOORED, MOORED_WARM_UP_S, position_at
from onboard.shore.simulation.scenario import Scenario, Target, save_scenario
from onboard.shore.simulation.voyage import as_recorded
from onboard.shore.survey.folder import MODEL_FOLDER, SETTINGS_FILE
from onboard.shore.survey.sailing import LONGEST_STEP_S, Sailing, spells
from onboard.shore.survey.settings_file import settings_text
from onboard.shore.training.pattern.train import train_pattern

# What an operator would know. The history gives few sizes, so most of these are estimates.
SMALL = {"length_m": 26, "beam_m": 8}
FERRIES = {
    367000150: {"length_m": 94, "beam_m": 21, "double_ended": True},
    366990560: {"length_m": 28, "beam_m": 8},
    367482990: {"length_m": 24, "beam_m": 8},
    367482250: {"length_m": 21, "beam_m": 7},
    **dict.fromkeys((367415390, 367791140, 368004120, 368139870, 367779550, 367776270), SMALL),
}
CAST_OFF_M = 15.0
TIMED_STEP_S = 100.0  # fixes further apart say too little of when she left or arrived
HEARD_M = 3000.0
STEP_S = 10


def timed(passage, destination_m, settings):
    """The last fix in her berth, and when she cast off and arrived; None if that is not seen."""
    ship, berth = passage.ship, passage.fixes.start
    while berth > 0 and ship.step_m[berth - 1] > CAST_OFF_M:
        berth -= 1
    inside = norm(ship.place_m[berth : passage.fixes.stop + 2] - destination_m)
    inside = inside <= settings.route.arrival_radius_m
    arrived = berth + inside.argmax()
    near = norm(ship.place_m[berth] - passage.place_m[0]) < settings.route.arrival_radius_m + 50
    if not (near and inside.any() and ship.step_s[[berth, arrived - 1]].max() <= TIMED_STEP_S):
        return None
    # Each happened between two fixes: on average, half-way.
    moving_s = math.sqrt(2 * CAST_OFF_M / settings.ship.acceleration_mps2)
    left_s = ship.time_s[berth : berth + 2].mean() - moving_s
    return berth, round(left_s), ship.time_s[arrived - 1 : arrived + 1].mean()


def track_of(ship, start_s, end_s):
    """Her longest unbroken track between two times, or None. A ship lying still is often silent."""
    first, last = np.searchsorted(ship.time_s, [start_s, end_s])
    steps = slice(max(first - 1, 0), last)
    joined = (ship.step_s[steps] <= LONGEST_STEP_S) | (ship.step_m[steps] < CAST_OFF_M)
    if not joined.any():
        return None
    first, last = steps.start + max(spells(joined), key=np.ptp)
    time_s, place_m = ship.time_s[first : last + 1], ship.place_m[first : last + 1]
    times_s = np.arange(max(start_s, time_s[0]), min(end_s, time_s[-1]), STEP_S)
    if len(times_s) < 2:
        return None
    return np.column_stack([times_s, PchipInterpolator(time_s, place_m)(times_s)])


def targets_of(others, vessels, way_m, left_s, master_s):
    for ship in others:
        track = track_of(ship, left_s - MOORED_WARM_UP_S, left_s + 2 * master_s + 300)
        if track is not None and norm(track[::6, None, 1:] - way_m).min() < HEARD_M:
            vessel, still = vessels[ship.mmsi], np.ptp(track[:, 1:], axis=0).max() < 2 * CAST_OFF_M
            length_m = FERRIES.get(ship.mmsi, {}).get("length_m") or vessel.length_m or 26.0
            yield Target(
                ship.mmsi,
                track - np.array([left_s, 0, 0]),
                name=vessel.name,
                length_m=float(length_m),
                beam_m=float(round(length_m ** (2 / 3))),
                ship_type=vessel.ship_type or 0,
                status=MOORED if still else 0,
            )


def cases_of(found, settings, later, vessels, seed, left_out):
    """Her later passages in a random order."""
    mmsi, named = settings.ship.mmsi, {each.name: each for each in settings.route.terminals}
    others = [Sailing.of(track, found.frame) for track in later.values() if track.mmsi != mmsi]
    passages, taken = list(later_passages(found, later[mmsi])), set()
    for number in np.random.default_rng([seed, mmsi]).permutation(len(passages)):
        passage, leg = passages[number]
        way_m, slip_deg = found.metres(leg.waypoints), named[leg.origin].slip_deg
        if not (times := timed(passage, way_m[-1], settings)):
            left_out["not timed by the fixes"] += 1
            continue
        berth, left_s, arrived_s = times
        if left_s in taken:
            left_out["traced back to a departure already taken"] += 1
            continue
        taken.add(left_s)
        start_time, master_s = datetime.fromtimestamp(left_s, UTC), float(arrived_s - left_s)
        ends = "-".join(name.split()[-1] for name in (leg.origin, leg.destination))
        case = Scenario(
            name=f"{mmsi}-{start_time:%d-%H%M%S}-{ends}",
            start_m=passage.ship.place_m[berth],
            course_deg=bearing_deg(way_m[1] - way_m[0])
            if slip_deg is None
            else (slip_deg + 180) % 360,
            speed_mps=0.0,
            destination_m=way_m[-1],
            targets=tuple(targets_of(others, vessels, passage.place_m, left_s, master_s)),
            origin=(float(found.frame.lat), float(found.frame.lon)),
            ship=settings.ship,
            planner=settings.planner,
            models=settings.models,
            route=settings.route,
            arrival_radius_m=settings.route.arrival_radius_m,
            approach_speed_kn=settings.route.approach_speed_kn,
            berthed=True,
            start_time=start_time,
            recorded=track_of(passage.ship, left_s, arrived_s + TIMED_STEP_S)
            - np.array([left_s, 0, 0]),
            reference={"master_s": master_s},
        )
        if (master := score(as_recorded(case))).safe:
            yield case
        else:
            left_out[f"the master's track: {master.faults[0]}"] += 1


def find_cases(args, folder, left_out):
    """Each ferry in turn."""
    with split_history(args.tracks, args.until) as (history, later):
        if not args.no_model:
            train_pattern(history, folder / MODEL_FOLDER, route=True)
        models = Models(pattern=None if args.no_model else folder / MODEL_FOLDER)
        fleet = []
        for mmsi, size in FERRIES.items():
            typed = {"ship": {"mmsi": mmsi, **size}, "route": {"water": str(args.water.resolve())}}
            typed["models"] = models.model_dump(mode="json", exclude_none=True)
            typed = with_changes(typed, args.set)
            known = Settings.model_validate(typed)
            found, path = survey_of(history, known), folder / str(mmsi) / SETTINGS_FILE
            path.parent.mkdir(exist_ok=True)
            path.write_text(settings_text(found, typed, known), encoding="utf-8")
            fleet.append(
                cases_of(found, load_settings(path), later, history.vessels, args.seed, left_out)
            )
        return list(islice(filter(None, chain.from_iterable(zip_longest(*fleet))), args.legs))


def crowded_at_berth(voyage):
    """Whether a ship was in the domain before own ship had cast off, which no order can mend."""
    case = voyage.scenario
    moored_s = voyage.times_s[: norm(voyage.velocity_mps).astype(bool).argmax() + 1]
    return any(
        (norm(position_at(target.track, moored_s) - case.start_m) < domain_m).any()
        for target, domain_m in zip(case.targets, case.domains_m, strict=True)
        if target.status != MOORED
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", type=Path)
    parser.add_argument("--water", type=Path, required=True)
    parser.add_argument("--until", default="2020-12-04", help="the survey sees nothing after")
    parser.add_argument("--legs", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], help="as planner.pattern=false")
    parser.add_argument("--no-model", action="store_true", help="train no route model")
    parser.add_argument("--save", type=Path, help="only write the cases, for `ferrypilot simulate`")
    args, left_out = parser.parse_args(), Counter()
    with TemporaryDirectory() as scratch:
        folder = (args.save or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        cases = find_cases(args, folder, left_out)
        print("Left out:", "; ".join(f"{n} {why}" for why, n in left_out.most_common()) or "none")
        if args.save:
            for case in cases:
                save_scenario(case, folder / f"{case.name}.toml")
            print(f"{len(cases)} cases in {folder}; each ferry's settings are in MMSI/ferry.toml")
            return
        scores, times_s, crowded = [], [], 0
        for voyage, result in sail_each(cases, args.jobs):
            master_s = voyage.scenario.reference["master_s"]
            print(f"{result.name:<26} master {master_s:4.0f} s; {result.verdict}", flush=True)
            scores.append(result)
            crowded += crowded_at_berth(voyage)
            times_s += [(result.time_s, master_s)] * (result.outcome == "arrived")
    own_s, master_s = np.reshape(times_s, (-1, 2)).sum(axis=0)
    print(
        f"{len(scores)} legs: {sum(not each.safe for each in scores)} failed,"
        f" {crowded} of them before she cast off,"
        f" {sum(each.hull_aground or each.outcome == 'aground' for each in scores)} aground;"
        f" {own_s / max(master_s, 1):.3f} of the masters' time on the {len(times_s)} that arrived;"
        f" median {np.median([each.orders for each in scores]):.0f} orders"
    )


if __name__ == "__main__":
    main()
