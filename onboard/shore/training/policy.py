"""Train the general policy, keeping the best checkpoint on crossings that it never learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from onboard.advice.propose.policy_actions import ORDERS
from onboard.advice.propose.policy_inputs import LAYOUT
from onboard.shore.training.dqn import Layers, Recipe, q_values, train
from onboard.shore.training.export import dense_graph, save_model
from onboard.shore.training.policy_world import World
from onboard.shore.training.traffic import Crossing, generate

EPISODES = 96
MINED_SHARE = 0.25
DATA = (
    "generated river and harbour traffic, with swerving and long ships, current, "
    "yaw lag and a late helm; ferries of 25-130 m at 5-30 kn"
)
CHECK_SEED = 1_000_003


def score(layers: Layers, crossings: int) -> dict[str, Any]:
    """The policy alone, on generated crossings from a seed that training does not use."""
    world = World(generate, min(EPISODES, crossings), CHECK_SEED, reuse=False)
    while (total := world.outcomes.total()) < crossings:
        world.step(q_values(layers, world.observe()).argmax(-1))
    return {
        "crossings": total,
        "safe_share": round(world.outcomes["arrived"] / total, 4),
        "time_over_straight": round(float(np.mean(world.time_ratios or [0])), 3),
        "mean_reward": round(world.earned / total, 3),
        "outcomes": dict(world.outcomes),
    }


def _mixed(mined: Sequence[Crossing]) -> Callable[[np.random.Generator], Crossing]:
    def draw(rng: np.random.Generator) -> Crossing:
        if mined and rng.random() < MINED_SHARE:
            return mined[int(rng.integers(len(mined)))]
        return generate(rng)

    return draw


def train_policy(
    folder: Path, recipe: Recipe, command: str, mined: Sequence[Crossing] = ()
) -> Iterator[dict[str, Any]]:
    """Give each round's score. The folder always holds the best round so far."""
    best = -np.inf
    for layers in train(World(_mixed(mined), EPISODES, recipe.seed), recipe):
        scores = score(layers, min(2000, recipe.steps // 20 + 10))
        if scores["mean_reward"] >= best:
            best = scores["mean_reward"]
            card = {
                "model": "dueling double DQN",
                "data": DATA,
                "mined_scenarios": len(mined),
                "command": command,
                "recipe": asdict(recipe),
                "actions": asdict(ORDERS),
                "scores": scores,
            }
            save_model(dense_graph(layers), folder, LAYOUT, card, ORDERS.metadata)
        yield scores
