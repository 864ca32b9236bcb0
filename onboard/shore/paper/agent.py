"""Train the paper's agent on one scenario, and sail it there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from onboard.events import SLICE_S
from onboard.shore.paper.world import REWARD_UNIT, PaperWorld
from onboard.shore.simulation.ferry import Voyage, along
from onboard.shore.simulation.model import Scenario
from onboard.shore.training.dqn import Layers, Recipe, q_values, train

SIDE_BY_SIDE = 16
RECIPE = Recipe(
    steps=15_000,
    hidden=(64, 64),
    batch=128,
    discount=0.99,
    return_steps=5,
    learning_rate=2e-3,
    memory_steps=6000,
    target_rate=0.02,
    exploring_share=0.3,
    exploration_floor=0.08,
    rounds=40,
)


@dataclass(frozen=True)
class Agent:
    weight: float
    voyage: Voyage  # of the round with the best reward
    rewards: list[float]  # of an episode with no exploration, after each round
    episodes: list[int]  # how many it had trained on by then


def sail_greedily(
    scenario: Scenario, weight: float, patterns: Sequence[int], layers: Layers
) -> tuple[float, Voyage]:
    """The reward of one episode, discounted as the learner discounts it, and its voyage."""
    world, total = PaperWorld(scenario, weight, patterns, 1), 0.0
    track, ordered_deg, ended = [(0, *scenario.start_m)], [], np.array([False])
    while not ended[0]:
        actions = q_values(layers, world.observe()).argmax(-1)
        ordered_deg.append(world.ordered_deg(actions)[0])
        rewards, ended = world.step(actions)
        total += REWARD_UNIT * rewards[0] * RECIPE.discount ** (len(track) - 1)
        track.append((SLICE_S * len(track), *world.reached_m[0]))
    voyage = along(scenario, np.array(track), "arrived" if world.arrived[0] else "late")
    voyage.ordered[:, 0] = np.repeat([*ordered_deg, ordered_deg[-1]], SLICE_S)[voyage.times_s]
    return float(total), voyage


def train_agent(
    scenario: Scenario, weight: float, patterns: Sequence[int], steps: int, seed: int
) -> Agent:
    world, tries, episodes = PaperWorld(scenario, weight, patterns, SIDE_BY_SIDE, seed), [], []
    for layers in train(world, replace(RECIPE, steps=steps, seed=seed)):
        tries.append(sail_greedily(scenario, weight, patterns, layers))
        episodes.append(world.episodes_ended)
    best = max(tries, key=lambda tried: tried[0])[1]
    return Agent(weight, best, [reward for reward, _ in tries], episodes)
