"""The paper's experiments, to run again, and what it published of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from onboard.geo import norm
from onboard.shore.evaluation.score import score
from onboard.shore.paper.agent import Agent, train_agent
from onboard.shore.paper.world import NO_PATTERN
from onboard.shore.simulation.choice import SHIPPED
from onboard.shore.simulation.ferry import Voyage
from onboard.shore.simulation.scenario import load_scenarios

SWEEP = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CASE_WEIGHT = 0.7
SIMULATION = "paper-table-1"


@dataclass(frozen=True)
class Published:
    """What the paper's text and tables give for one scenario. Patterns: 1 ahead, 0 astern."""

    agent_patterns: tuple[int, ...]
    master_patterns: tuple[int, ...] = ()
    time_s: dict[float, int] = field(default_factory=dict)  # by w
    agent_closest_m: dict[str, int] = field(default_factory=dict)
    master_closest_m: dict[str, int] = field(default_factory=dict)


PUBLISHED = {
    SIMULATION: Published((NO_PATTERN,) * 3, time_s={0.1: 560, 0.9: 475}),
    "paper-case-1": Published((1, 1, 0), (1, 1, 0)),
    "paper-case-2": Published(
        (0, 0, 0, 0),
        (1, 0, 1, 0),
        agent_closest_m={"TS2": 404, "TS3": 258, "TS4": 401},
        master_closest_m={"TS2": 116, "TS3": 247, "TS4": 71},
    ),
}


def experiments(weights: Sequence[float]) -> list[tuple[str, float]]:
    """The scenario and w of each: the sweep, then the case studies."""
    cases = [(name, CASE_WEIGHT) for name in PUBLISHED if name != SIMULATION]
    return [(SIMULATION, weight) for weight in weights] + cases


def run_experiment(name: str, weight: float, steps: int, seed: int) -> Agent:
    (scenario,) = load_scenarios(SHIPPED / f"{name}.toml")
    return train_agent(scenario, weight, PUBLISHED[name].agent_patterns, steps, seed)


def measured(voyage: Voyage) -> dict[str, Any]:
    result = score(voyage)
    passings = sorted(result.passings, key=lambda passing: passing.label)
    return {
        "arrived": result.outcome == "arrived",
        "safe": result.safe,
        "time_s": result.time_s,
        "length_m": round(float(norm(voyage.velocity_mps[1:]).sum())),
        "orders": result.orders,
        "closest_m": {passing.label: round(passing.closest_m) for passing in passings},
        "sides": {passing.label: passing.side for passing in passings},
    }
