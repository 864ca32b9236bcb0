import itertools

import numpy as np
import pytest

from onboard.bridge.progress import RouteProgress
from onboard.config.route import Route
from onboard.geo import bearing_deg, norm
from onboard.picture.scene import Own
from tests.support.engine import FRAME

LINE = {"A": (0, 0), "B": (300, 1500), "C": (0, 3000), "D": (300, 4500)}
TRIANGLE = {"A": (0, 0), "B": (0, 2000), "C": (1500, 1000)}
SPEED_MPS = 6.0


def place(point_m):
    return dict(zip(("lat", "lon"), map(float, FRAME.to_degrees(np.array(point_m))), strict=True))


class Ferry:
    def __init__(self, places, start, zone_m=None, off_m=(0, 0), **route):
        terminals = [
            {"name": name, "zone_m": zone_m, **place(point_m)} for name, point_m in places.items()
        ]
        self.progress = RouteProgress(Route(terminals=terminals, **route))
        self.places, self.at_m = places, np.array(places[start], float) + off_m
        self.report(0.0, 0.0)

    def report(self, speed_mps, course_deg, following=False):
        own = Own(*place(self.at_m).values(), speed_mps, course_deg, course_deg, 30, 8)
        self.progress.update(own, following)
        return self.progress.destination.name

    def steer(self, to_m, following=False):
        """The destination in each slice of the run."""
        shown = []
        while (to_go_m := norm(run_m := to_m - self.at_m)) > 1:
            self.at_m = self.at_m + run_m * min(5 * SPEED_MPS / to_go_m, 1)
            shown.append(self.report(SPEED_MPS, float(bearing_deg(run_m)), following))
        return "".join(shown)

    def sail(self, calls):
        """For each call, the share of the run with another destination."""
        wrong = []
        for name in calls:
            shown = self.steer(self.places[name])
            wrong.append(1 - shown.count(name) / len(shown))
            self.report(0.0, 0.0)
        return wrong


@pytest.mark.parametrize(
    ("places", "calls"), [(LINE, "BCDCBAB"), (TRIANGLE, "BCAB")], ids=["out and back", "loop"]
)
def test_with_no_calls_given_the_layout_tells_the_pattern(places, calls):
    assert max(Ferry(places, "A").sail(calls)) == 0


def test_a_given_pattern_may_call_at_a_terminal_twice():
    assert max(Ferry(TRIANGLE, "A", calls=[["A", "B", "C", "B"]]).sail("BCBABC")) == 0


def test_of_several_routes_she_keeps_to_the_one_that_she_is_found_to_work():
    first, *later = Ferry(TRIANGLE, "A", calls=[["A", "B"], ["A", "C"]]).sail("CACAC")
    assert 0 < first < 0.25
    assert max(later) == 0


def test_a_loop_sailed_the_other_way_round_is_learned():
    wrong = Ferry(TRIANGLE, "A").sail("CBACBAC")
    assert 0 < max(wrong[:4]) < 0.25
    assert max(wrong[4:]) == 0


def test_after_a_skipped_stop_she_goes_on_in_the_same_direction():
    ferry = Ferry(LINE, "A")
    shown = ferry.steer(LINE["C"])
    assert [name for name, _ in itertools.groupby(shown)] == ["B", "C"]
    assert shown.count("B") < 0.55 * len(shown)
    assert ferry.report(0.0, 0.0) == "D"


def test_turning_back_changes_the_destination_but_an_advised_detour_does_not():
    for following, destination in ((False, "A"), (True, "B")):
        ferry = Ferry({name: TRIANGLE[name] for name in "AB"}, "A")
        ferry.steer((0, 1200))
        assert ferry.steer((0, 600), following)[-1] == destination


def test_a_leg_that_bends_towards_another_terminal_keeps_the_destination():
    bend = (1200, 800)
    waypoints = [place(point_m) for point_m in (TRIANGLE["A"], bend, TRIANGLE["B"])]
    legs = [{"origin": "A", "destination": "B", "waypoints": waypoints}]
    assert Ferry(TRIANGLE, "A").steer(bend)[-1] == "C"
    assert set(Ferry(TRIANGLE, "A", legs=legs).steer(bend)) == {"B"}


def test_a_bend_that_she_has_sailed_today_is_known_but_is_not_the_companys_track():
    ferry, bend = Ferry(TRIANGLE, "A"), (1200, 800)
    ferry.steer(bend)
    ferry.sail("BA")
    assert set(ferry.steer(bend)) == {"B"}
    assert ferry.progress.leg is None


def test_the_navigators_destination_stands_while_she_strays_from_it():
    ferry = Ferry(TRIANGLE, "A")
    ferry.progress.choose("B", "navigator")
    assert set(ferry.steer((1200, 800))) == {"B"}
    assert ferry.progress.straying


@pytest.mark.parametrize(("told_to_wait", "berth"), [(False, "B"), (True, None)])
def test_lying_still_in_a_zone_is_a_call_at_a_second_berth(told_to_wait, berth):
    ferry = Ferry(TRIANGLE, "A", zone_m=250)
    ferry.steer((0, 1820))
    for _ in range(4):
        assert ferry.report(0.0, 0.0, told_to_wait) == "B"
    for _ in range(10):
        ferry.report(0.0, 0.0, told_to_wait)
    assert getattr(ferry.progress.berth, "name", None) == berth


def test_started_at_a_second_berth_she_is_berthed_at_once():
    progress = Ferry(TRIANGLE, "A", zone_m=250, off_m=(100, 0)).progress
    assert (progress.berth.name, progress.destination.name) == ("A", "B")


def test_a_round_that_no_pattern_holds_is_learned_at_one_sailing():
    wrong = Ferry(TRIANGLE, "B", calls=[["A", "B"], ["A", "C"]]).sail("CABC")
    assert wrong[0] > 0
    assert wrong[-1] == 0


@pytest.mark.parametrize(("told", "bound_for"), [(True, "B"), (False, "A")])
def test_to_wait_off_the_berth_as_advised_and_stand_out_again_is_no_call(told, bound_for):
    ferry = Ferry({"A": (0, 0), "B": (0, 2000)}, "A")
    ferry.steer(np.array([0, 1915]))
    ferry.report(0.0, 0.0, following=told)
    assert ferry.steer(np.array([60, 1880]), following=told)[-1] == bound_for
