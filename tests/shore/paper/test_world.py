import re

import numpy as np
import pytest

from onboard.shore.paper.agent import train_agent
from onboard.shore.paper.study import measured
from onboard.shore.paper.world import BETA, REWARD_UNIT, PaperWorld
from tests.support.engine import ferrypilot
from tests.support.simulator import northbound, ship

PORT, STEADY, STARBOARD = 0, 1, 2
GONE = ship(0, -3000, 180)


def world(target, **fields):
    """She makes 25 m a slice; the domain is 100 m and the policy radius 200 m."""
    return PaperWorld(northbound(target, **fields), 0.7, [1], 1)


@pytest.mark.parametrize(
    ("target", "fields", "reward", "ends"),
    [
        (GONE, {}, 25 * 0.7 * BETA, False),
        (ship(0, 3000, 0), {"course_deg": 180.0}, -25 * 0.7, False),
        (ship(0, 1000, 180), {}, 25 * 0.7 * BETA - 50 * 0.3, False),
        (ship(0, 190, 0, 0), {}, -25 * 2, False),
        (ship(0, -150, 0, 0), {}, 25 * 1, False),
        (ship(0, 120, 0, 0), {}, -500, True),
        (GONE, {"run_m": 60}, 500, True),
    ],
)
def test_each_branch_of_equations_12_and_15(target, fields, reward, ends):
    rewards, ended = world(target, **fields).step(np.array([STEADY]))
    assert (REWARD_UNIT * rewards[0], ended[0]) == (pytest.approx(reward), ends)


def test_leaving_the_scope_ends_the_episode_and_she_starts_again():
    away = world(GONE, course_deg=90.0)
    rewards, ended = zip(*(away.step(np.array([STEADY])) for _ in range(21)), strict=True)
    assert (np.flatnonzero(ended).tolist(), REWARD_UNIT * rewards[-1][0]) == ([20], -200)
    assert not away.position_m.any()


@pytest.mark.parametrize(
    ("target", "seen"),
    [
        (ship(100, 150, 270, 2.5), [0.5, 0.75, -0.5, -0.5, 1]),
        (ship(100, 300, 270), [1, 1, 0, 0, -1]),
        (ship(100, -150, 90), [1, 1, 0, 0, -1]),
    ],
)
def test_equation_6_shows_only_a_near_ship_still_to_be_crossed(target, seen):
    assert world(target).observe()[0] == pytest.approx([0, 4, 1, 0, *seen])


@pytest.mark.parametrize(("action", "course_deg"), [(PORT, -10), (STEADY, 0), (STARBOARD, 10)])
def test_equation_7(action, course_deg):
    turning = world(GONE)
    turning.step(np.array([action]))
    assert turning.course_deg[0] == pytest.approx(course_deg)


def test_an_agent_learns_to_go_round_a_ship():
    scenario = northbound(ship(30, 400, 0, 0), run_m=800, arrival_radius_m=100.0)
    agent = train_agent(scenario, 0.7, [-1], steps=2500, seed=0)
    assert measured(agent.voyage)["safe"]
    assert max(agent.rewards) > agent.rewards[0]


def test_the_command_sets_its_runs_beside_the_published_figures(tmp_path):
    done = ferrypilot("evaluate", "paper", "--w", 0.9, "--steps", 200, "--plots", tmp_path)
    assert re.search(r"^0\.9 .* 475 s .* \d+ m", done.stdout, re.MULTILINE)
    assert re.search(r"^TS2 .* \d+ m +404 m +116 m", done.stdout, re.MULTILINE)
    assert len(list(tmp_path.glob("*.png"))) == 4
