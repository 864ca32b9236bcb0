from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from onboard.advice.propose.policy import Policy
from onboard.advice.propose.policy_legs import as_legs
from onboard.advice.rollout.plans import DURATION, SPEED
from onboard.advice.rollout.sailing import sail as roll_out
from onboard.config.vessel import Models
from onboard.geo import norm
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.changes import changed
from onboard.shore.simulation.voyage import sail
from tests.support.simulator import SPEED_MPS, northbound, ship

RELEASED = Path(__file__).parent / "released_policy"
CROSSING = northbound(ship(450, 450, 270), run_m=900, rules="inland")


def first_question(monkeypatch, scenario):
    """The problem and the targets that the policy is asked about near the start."""
    asked, ask = [], Policy.ask
    monkeypatch.setattr(Policy, "ask", lambda self, *a: asked.append(a) or ask(self, *a))
    sail(scenario, on_slice=lambda made: None)  # the Q-values are worked out only to be shown
    return next(question for question in asked if question[0].to_go_m < 880)


@pytest.mark.parametrize("folder", [None, RELEASED])
def test_some_proposal_clears_the_ship_in_the_way(monkeypatch, folder):
    scenario = replace(CROSSING, models=Models(policy=folder))
    assert score(sail(scenario)).safe
    problem, targets = first_question(
        monkeypatch, changed(scenario, ["conditions.helm_delay_s=60"])
    )
    *_, east_m, north_m = roll_out(problem, Policy(folder).propose(problem, targets)).at(
        problem.times_s
    )
    ranges_m = norm(np.stack([east_m, north_m], -1) - targets.track_m[0, :, None])
    assert ranges_m.min(0).max() > problem.domain_m
    assert {"port", "hold", "starboard"} <= Policy(folder).ask(problem, targets)[0].keys()


def test_the_policy_alone_makes_a_safe_crossing():
    assert score(sail(changed(CROSSING, ["planner.look_ahead=false"]))).safe


def test_it_proposes_no_change_of_speed_where_that_is_not_wanted(monkeypatch):
    problem, targets = first_question(
        monkeypatch, changed(CROSSING, ["planner.speed_advice=false"])
    )
    legs = Policy(None).propose(problem, targets).legs
    assert legs[..., SPEED][legs[..., DURATION] > 0] == pytest.approx(SPEED_MPS)
    assert "slow" not in Policy(None).ask(problem, targets)[0]


def test_like_orders_become_one_leg_and_the_run_home_is_left_out():
    heading_deg = np.array([[30.0, 32, 0, 0, 350, 350]])
    share, home_deg = np.array([[1, 1, 0.4, 0.4, 1, 1]]), np.full((1, 6), 350.0)
    legs = as_legs(heading_deg, share, home_deg, np.full(6, 20.0), np.array([0, 0.4, 1]))
    assert legs[2, :2] == pytest.approx(np.array([[31, 1, 40], [0, 0.4, 40]]))
    assert legs[2, 2, DURATION] == 0
