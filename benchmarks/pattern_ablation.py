"""What a route model adds to the advice, on real ferries' passages of days that it has not seen.

python benchmarks/pattern_ablation.py ../shared/data/tracks/new-york-2020-12 \
    --water ../shared/suites/watches/new-york-water.geojson --cases 100 --jobs 2

Most passages meet nobody, and are sailed alike either way. So the cases are those on which the
master came near a moving ship.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from legs import find_cases

from onboard.advice.predict.pattern.runs import PASSAGE_MPS
from onboard.geo import norm
from onboard.shore.evaluation.ablation import WHOLE, compare, sail_arms
from onboard.shore.evaluation.scorecard import show_comparisons
from onboard.shore.simulation.model import position_at

NEAR_M = 300.0


def met_a_ship(case):
    times_s = np.arange(0, case.reference["master_s"], 10)
    own_m = position_at(case.recorded, times_s)
    for target in case.targets:
        place_m = position_at(target.track, times_s)
        moving = norm(np.gradient(place_m, times_s, axis=0)) > PASSAGE_MPS
        if (moving & (norm(place_m - own_m) < NEAR_M)).any():
            return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", type=Path)
    parser.add_argument("--water", type=Path, required=True)
    parser.add_argument("--until", default="2020-12-04", help="the model sees nothing after")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--longest-s", type=float, default=600, help="of the master's passages")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--journal", type=Path, help="write each voyage's figures here")
    parser.set_defaults(legs=None, no_model=False, set=[])
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        found = find_cases(args, Path(folder), Counter())
        short = [case for case in found if case.reference["master_s"] <= args.longest_s]
        cases = list(filter(met_a_ship, short))
        print(
            f"{len(found)} passages, {len(short)} short enough, {len(cases)} met a ship", flush=True
        )
        arms = {WHOLE: [], "without XGBoost": ["planner.pattern=false"]}
        figures = sail_arms(cases[: args.cases], arms, args.jobs, args.journal)
    show_comparisons({name: compare(arm, figures[WHOLE]) for name, arm in figures.items()})


if __name__ == "__main__":
    main()
