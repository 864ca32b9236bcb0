"""One slice of the adviser, laid out by hand. Own ship is bound north, and metres are from her."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from onboard.advice.brief import Brief
from onboard.advice.costs.term import Commitments
from onboard.advice.framing import holding_on
from onboard.advice.ownship.helm import Way
from onboard.advice.problem import check_times
from onboard.advice.propose import samplers
from onboard.advice.rollout.plans import Plans, Source
from onboard.advice.rollout.sailing import sail
from onboard.advice.route.crossing import Crossing
from onboard.advice.rules.duties import Duties
from onboard.advice.search.judge import judge
from onboard.advice.targets import steady
from onboard.advice.tuning import Tuning
from onboard.chart.water import Lane, Water
from onboard.config import Settings
from onboard.config.route import Leg, Route, Terminal, Waypoint
from onboard.config.vessel import Planner, Ship
from onboard.geo import KNOT_MPS, Frame, vector
from onboard.picture.geometry.outlines import outlines
from onboard.picture.scene import Traffic

SPEED_MPS, LENGTH_M, DOMAIN_M, RUN_M = 5.0, 40.0, 60.0, 2000.0
FRAME = Frame(54.0, 10.0)  # at the destination
HERE_M = np.array([0.0, -RUN_M])


@dataclass
class Other:
    east_m: float
    north_m: float
    course_deg: float = 0.0
    speed_mps: float = 0.0
    length_m: float = 30.0
    beam_m: float = 8.0
    heading_deg: float = np.nan
    status: int = 0
    ship_type: int = 70
    blue_sign: bool = False


def meeting(course_deg, speed_mps=4.0, *, in_s=150, east_m=0.0, **said):
    """A ship that reaches own ship's direct track when she does, or misses by `east_m`."""
    start_m = np.array([east_m, SPEED_MPS * in_s]) - vector(speed_mps * in_s, course_deg)
    return Other(*start_m, course_deg, speed_mps, **said)


def traffic_of(*others):
    def column(name, kind=float):
        return np.array([getattr(other, name) for other in others], kind)

    count = len(others)
    position_m = np.column_stack([column("east_m"), column("north_m")])
    return Traffic(
        ids=list(range(1, count + 1)),
        names=[f"SHIP {n + 1}" for n in range(count)],
        lat=np.zeros(count),
        lon=np.zeros(count),
        position_m=position_m,
        velocity_mps=vector(column("speed_mps"), column("course_deg")),
        length_m=column("length_m"),
        age_s=np.zeros(count),
        lost=np.zeros(count, bool),
        domain_m=np.full(count, DOMAIN_M),
        trails=[[]] * count,
        beam_m=column("beam_m"),
        heading_deg=column("heading_deg"),
        motion_known=np.ones(count, bool),
        status=column("status", int),
        ship_type=column("ship_type", int),
        blue_sign=column("blue_sign", bool),
        draught_m=np.full(count, np.nan),
    )


def in_degrees(area):
    return shapely.transform(area, lambda m: np.column_stack(FRAME.to_degrees(m + HERE_M)[::-1]))


def leg_through(*points_m, **said):
    lat, lon = FRAME.to_degrees(np.array([(0, 0), *points_m, (0, RUN_M)]) + HERE_M)
    waypoints = [Waypoint(lat=a, lon=b, **said) for a, b in zip(lat, lon, strict=True)]
    return Leg(origin="A", destination="B", waypoints=waypoints)


def problem_of(
    *, water=None, lanes=(), leg=None, approach_kn=60, rules="colreg", zone=None, **given
):
    """`lanes` are (area, kind, direction)."""
    end = Terminal(name="B", lat=FRAME.lat, lon=FRAME.lon, **zone or {})
    ship = Ship(service_speed_kn=SPEED_MPS / KNOT_MPS, turn_rate_deg_s=3, acceleration_mps2=0.1)
    route = Route(terminals=(end,), approach_speed_kn=approach_kn)
    settings = Settings(ship=ship, route=route, planner=Planner(rules=rules))
    if water or lanes:
        marked = [Lane(in_degrees(area), *rest) for area, *rest in lanes]
        water = Water(in_degrees(water or shapely.box(-2000, -900, 2000, 3000)), lanes=marked)
    crossing = Crossing(settings, water, end, leg, (LENGTH_M, 10.0))
    problem = holding_on(crossing, Tuning(), ship.handling, HERE_M, Way(0.0, SPEED_MPS))
    times_s = check_times(5.0, DOMAIN_M / SPEED_MPS)
    usual = {
        "guide": crossing.track or problem.guide,
        "start_s": 5.0,
        "start_m": (HERE_M + np.array([0, 5 * SPEED_MPS])).astype(np.float32),
        "times_s": times_s,
        "currents_mps": np.zeros((len(times_s), 2)),
        "approach_mps": min(approach_kn * KNOT_MPS, SPEED_MPS),
        "error_m": 10.0,
    }
    return replace(problem, **usual | given)


def targets_of(problem, traffic):
    return steady(problem, traffic, outlines(traffic), SPEED_MPS)


def duties_to(*others, problem=None, duties=None, now_s=0.0, **brief):
    problem, traffic, duties = problem or problem_of(), traffic_of(*others), duties or Duties()
    asked = Brief(problem.crossing.destination, **brief)
    return duties, duties.update(problem, targets_of(problem, traffic), traffic, asked, now_s)[1]


def judged(*plans, others=(), problem=None, bound=None, **brief):
    """The plans' verdicts, after the held plan and the direct run, which are both direct.

    Each plan is a list of (heading, speed, seconds).
    """
    problem = problem or problem_of()
    duties, targets = duties_to(*others, problem=problem, **brief)
    bound = replace(
        bound or Commitments(), duties=duties.by_id, stand_on_for_s=duties.stand_on_for_s
    )
    batch = [samplers.direct(), samplers.direct(), *(Plans.of(Source.SEARCH, *p) for p in plans)]
    return judge(sail(problem, Plans.join(batch)), targets, bound, "close")


def paid(term, *plans, **given):
    """What the direct run, and then each plan, pays under one term."""
    verdicts = judged(*plans, **given)
    return verdicts.costs_s.get(term, np.zeros(len(verdicts.plans)))[1:].tolist()
