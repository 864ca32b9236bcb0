"""The trainer: a dueling double DQN with multi-step returns, over episodes run side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax

from onboard.geo import Array

Layers = list[tuple[Array, Array]]


class Environment(Protocol):
    """Many episodes at once. One that ends starts again by itself."""

    actions: int

    def observe(self) -> Array:
        """The states, as (episodes, inputs)."""

    def step(self, actions: Array) -> tuple[Array, Array]:
        """Take one action in each episode. Gives the rewards, and which episodes ended."""


@dataclass(frozen=True)
class Recipe:
    steps: int  # each is one action in every episode, then one update
    hidden: tuple[int, ...] = (224, 128)
    batch: int = 256
    discount: float = 0.98
    return_steps: int = 2
    learning_rate: float = 6e-4
    memory_steps: int = 4000
    warm_up_steps: int = 100
    target_rate: float = 0.005
    exploring_share: float = 0.08  # of the steps, over which exploration falls to its floor
    exploration_floor: float = 0.03
    rounds: int = 20
    seed: int = 0


def q_values(layers: Layers, states: Array) -> Array:
    """Run a network, in numpy or in jax."""
    for weights, bias in layers[:-1]:
        states = (states @ weights + bias).clip(0)
    return states @ layers[-1][0] + layers[-1][1]


def _folded(params: Layers) -> Layers:
    """Value plus centred advantages is linear, so the dueling head folds into one plain layer."""
    weights, bias = (
        head[..., :1] + head[..., 1:] - head[..., 1:].mean(-1, keepdims=True) for head in params[-1]
    )
    return [*params[:-1], (weights, bias)]


class _Memory:
    """A ring of past steps, one column for each episode."""

    def __init__(self, recipe: Recipe, episodes: int, inputs: int) -> None:
        self.recipe, self.count = recipe, 0
        shape = (recipe.memory_steps, episodes)
        self.states = np.zeros((*shape, inputs), np.float32)
        self.actions = np.zeros(shape, np.int32)
        self.rewards = np.zeros(shape, np.float32)
        self.carried = np.zeros(shape, np.float32)

    def add(self, states: Array, actions: Array, rewards: Array, ended: Array) -> None:
        row = self.count % len(self.states)
        self.states[row], self.actions[row], self.rewards[row] = states, actions, rewards
        self.carried[row] = self.recipe.discount * ~ended
        self.count += 1

    def sample(self, rng: np.random.Generator) -> tuple[Array, ...]:
        (size, episodes), reach, batch = (
            self.actions.shape,
            self.recipe.return_steps,
            self.recipe.batch,
        )
        first = rng.integers(max(0, self.count - size), self.count - reach, batch)
        rows, columns = (first + np.arange(reach + 1)[:, None]) % size, rng.choice(episodes, batch)
        carried = np.cumprod(self.carried[rows[:-1], columns], axis=0)
        rewards = self.rewards[rows[:-1], columns]
        returns = rewards[0] + (rewards[1:] * carried[:-1]).sum(0)
        start, end = (rows[0], columns), (rows[-1], columns)
        return self.states[start], self.actions[start], returns, carried[-1], self.states[end]


def train(environment: Environment, recipe: Recipe) -> Iterator[Layers]:
    """Train, and give the network after each of `recipe.rounds` equal rounds."""
    rng = np.random.default_rng(recipe.seed)
    states = environment.observe().astype(np.float32)
    episodes, inputs = states.shape
    sizes = (inputs, *recipe.hidden, 1 + environment.actions)
    params: Layers = [
        (rng.normal(0, a**-0.5, (a, b)).astype(np.float32), np.zeros(b, np.float32))
        for a, b in pairwise(sizes)
    ]
    schedule = optax.cosine_decay_schedule(recipe.learning_rate, recipe.steps, alpha=0.03)
    optimiser = optax.chain(optax.clip_by_global_norm(5.0), optax.adam(schedule, eps=1e-5))

    def loss(params: Layers, target: Layers, batch: tuple[Array, ...]) -> Any:
        states, actions, returns, carried, later = batch
        rows, online = jnp.arange(len(actions)), _folded(params)
        best = q_values(online, later).argmax(-1)
        wanted = returns + carried * q_values(_folded(target), later)[rows, best]
        # A wide Huber knee, so that a rare collision weighs nearly as much as it costs.
        return optax.huber_loss(q_values(online, states)[rows, actions], wanted, delta=4.0).mean()

    @jax.jit
    def update(learner: tuple[Any, ...], batch: tuple[Array, ...], states: Array) -> Any:
        params, target, moments = learner
        changes, moments = optimiser.update(jax.grad(loss)(params, target, batch), moments)
        params = optax.apply_updates(params, changes)
        target = optax.incremental_update(params, target, recipe.target_rate)
        return (params, target, moments), q_values(_folded(params), states).argmax(-1)

    learner = (params, params, optimiser.init(params))
    memory = _Memory(recipe, episodes, inputs)
    for step in range(recipe.steps):
        actions: Array = rng.integers(environment.actions, size=(episodes,))
        if step >= recipe.warm_up_steps:
            learner, greedy = update(learner, memory.sample(rng), states)
            share = max(recipe.exploration_floor, 1 - step / recipe.steps / recipe.exploring_share)
            actions = np.where(rng.random(episodes) < share, actions, np.asarray(greedy))
        memory.add(states, actions, *environment.step(actions))
        states = environment.observe().astype(np.float32)
        if (step + 1) * recipe.rounds // recipe.steps > step * recipe.rounds // recipe.steps:
            # The target network is a running mean of the online one, so it is the steadier.
            yield _folded([(np.asarray(w), np.asarray(b)) for w, b in learner[1]])
