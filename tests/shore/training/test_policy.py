import json

import numpy as np
from typer.testing import CliRunner

from onboard import assets
from onboard.advice.network import Network
from onboard.advice.propose.policy_actions import ORDERS, Actions
from onboard.advice.propose.policy_inputs import LAYOUT
from onboard.cli import build
from onboard.errors import UserError
from onboard.shore.training.policy_world import World
from onboard.shore.training.traffic import generate


def safe_share(choose):
    world = World(generate, 64, seed=77)
    while world.outcomes.total() < 300:
        world.step(choose(world.observe()))
    return world.outcomes["arrived"] / world.outcomes.total()


def test_the_shipped_policy_is_far_safer_than_steering_for_the_destination():
    network, home = Network(assets.MODELS / "policy", LAYOUT), ORDERS.turns_deg.index(None)
    assert safe_share(lambda states: network(states).argmax(1)) > 0.9
    assert safe_share(lambda states: np.full(len(states), home)) < 0.5


def test_training_writes_a_model_that_the_daemon_takes_and_keeps_an_earlier_one(tmp_path):
    words = ["train", "policy", "--steps", "200", "--out", str(tmp_path)]
    words += ["--scenarios", str(assets.REPLAY / "scenarios")]
    app = build(("train",))
    assert CliRunner().invoke(app, words).exit_code == 0
    network = Network(tmp_path, LAYOUT)
    assert network(np.zeros((2, len(LAYOUT)))).shape == (2, len(ORDERS))
    assert Actions.of(network.metadata) == ORDERS
    assert json.loads((tmp_path / "card.json").read_text())["mined_scenarios"] > 0
    assert isinstance(CliRunner().invoke(app, words).exception, UserError)
