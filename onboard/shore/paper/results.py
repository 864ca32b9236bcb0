"""The trained agents beside the published figures: as data, as tables and as plots."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from onboard.shore.evaluation.drawing import as_passage, save_figure
from onboard.shore.evaluation.scorecard import PASSED, show_table
from onboard.shore.paper.agent import Agent
from onboard.shore.paper.study import PUBLISHED, SIMULATION, measured
from onboard.shore.plots import COLOURS, STYLE, draw_plot

SIDES = {1: PASSED["ahead"], 0: PASSED["astern"]}
Result = dict[str, Any]


def as_data(agents: Sequence[Agent]) -> dict[str, Any]:
    runs = [
        {"scenario": a.voyage.scenario.name, "w": a.weight, "episodes": a.episodes[-1]}
        | measured(a.voyage)
        for a in agents
    ]
    return {"runs": runs, "published": {name: asdict(said) for name, said in PUBLISHED.items()}}


def _time(run: Result) -> str:
    return f"{run['time_s']} s" if run["arrived"] else "did not arrive"


def _metres(distance_m: int | None) -> str | None:
    return None if distance_m is None else f"{distance_m} m"


def show(runs: Sequence[Result]) -> None:
    print("Table 1. The paper keeps outside 158 m at every w, and comes closer as w rises.")
    show_table(
        ["w", "Time", "Published", "Voyage", "TS1", "TS2", "TS3", "Orders", "Episodes"],
        [
            [
                *(run["w"], _time(run)),
                (said_s := PUBLISHED[SIMULATION].time_s.get(run["w"])) and f"{said_s} s",
                *map(_metres, [run["length_m"], *run["closest_m"].values()]),
                *(run["orders"], run["episodes"]),
            ]
            for run in runs
            if run["scenario"] == SIMULATION
        ],
    )
    for run in runs:
        if run["scenario"] != SIMULATION:
            _show_case(run)


def _show_case(run: Result) -> None:
    said = PUBLISHED[run["scenario"]]
    print(f"{run['scenario']}, w = {run['w']}: {_time(run)}, {run['orders']} orders.")
    show_table(
        ["Ship", "Passed", "Paper's agent", "Master", "Closest", "Paper's agent", "Master"],
        [
            [
                *(ship, PASSED[side], SIDES[agent], SIDES[master], _metres(run["closest_m"][ship])),
                *(
                    _metres(said.agent_closest_m.get(ship)),
                    _metres(said.master_closest_m.get(ship)),
                ),
            ]
            for (ship, side), agent, master in zip(
                run["sides"].items(), said.agent_patterns, said.master_patterns, strict=True
            )
        ],
    )


@matplotlib.rc_context(STYLE)
def _draw_sweep(agents: Sequence[Agent]) -> Figure:
    """The paper's Figures 4 to 6."""
    figure = Figure(figsize=(13, 4), layout="constrained")
    learning, voyage, closest = figure.subplots(1, 3)
    for agent in agents:
        shade = matplotlib.colormaps["viridis"](agent.weight)
        learning.plot(agent.episodes, agent.rewards, color=shade, linewidth=0.8)
    learning.set(xlabel="Episodes trained", ylabel="Discounted reward, not exploring")
    runs = {a.weight: run for a in agents if (run := measured(a.voyage))["arrived"]}
    voyage.plot([*runs], [run["time_s"] for run in runs.values()], "o-", label="Here")
    said_s = PUBLISHED[SIMULATION].time_s
    voyage.plot([*said_s], [*said_s.values()], "ks", label="Published")
    voyage.set(xlabel="w", ylabel="Time to arrive (s)", xlim=(0, 1))
    scenario = agents[0].voyage.scenario
    for target, colour in zip(scenario.targets, COLOURS, strict=False):
        distances_m = [run["closest_m"][target.label] for run in runs.values()]
        closest.plot([*runs], distances_m, "o-", color=colour, label=target.label)
    closest.axhline(scenario.domains_m[0], color="black", linestyle=":", label="Domain")
    closest.set(xlabel="w", ylabel="Closest approach (m)", xlim=(0, 1), ylim=(0, None))
    figure.colorbar(ScalarMappable(cmap="viridis"), ax=learning, label="w")
    voyage.legend()
    closest.legend(ncols=2)
    return figure


def draw(agents: Sequence[Agent], folder: Path) -> Iterator[Path]:
    """The sweep, the voyages at its two ends, and the case studies."""
    sweep = [agent for agent in agents if agent.voyage.scenario.name == SIMULATION]
    yield save_figure(_draw_sweep(sweep), "paper-sweep", folder)
    for agent in [sweep[0], *agents[max(1, len(sweep) - 1) :]]:
        name = f"{agent.voyage.scenario.name} w {agent.weight}"
        title = f"The paper's agent, {name}: {_time(measured(agent.voyage))}"
        yield save_figure(draw_plot(as_passage(agent.voyage, title)), name, folder)
