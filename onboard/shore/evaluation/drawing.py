"""A scored voyage, drawn."""

import re
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from onboard.geo import Array
from onboard.shore.evaluation.score import Score
from onboard.shore.plots import Plot, Trace, draw_plot, rendered
from onboard.shore.simulation.ferry import Voyage
from onboard.shore.simulation.model import position_at, velocity_at


def as_passage(voyage: Voyage, title: str, others_m: dict[str, Array] | None = None) -> Plot:
    scenario, times_s, others_m = voyage.scenario, voyage.times_s, dict(others_m or {})
    if scenario.recorded is not None:
        others_m["Recorded ship"] = scenario.recorded[:, 1:]
    advised = np.isfinite(voyage.ordered).any()
    return Plot(
        title,
        times_s,
        Trace("Ferry", voyage.position_m, voyage.velocity_mps),
        [
            Trace(t.label, position_at(t.track, times_s), velocity_at(t.track, times_s), domain_m)
            for t, domain_m in zip(scenario.targets, scenario.domains_m, strict=True)
        ],
        advised_deg=voyage.ordered[:, 0] if advised else None,
        advised_mps=voyage.ordered[:, 1] if advised else None,
        water_m=scenario.water_m,
        destination_m=scenario.destination_m,
        other_tracks_m=others_m,
    )


def draw_voyage(voyage: Voyage, score: Score) -> Figure:
    return draw_plot(as_passage(voyage, f"{score.name}: {score.verdict}"))


def save_figure(figure: Figure, name: str, folder: Path) -> Path:
    """As a PNG. The name comes from a scenario file, so it cannot choose the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] + ".png")
    path.write_bytes(rendered(figure, "png"))
    return path


def fresh_folder() -> Path:
    """Where plots go when no place is named: they overwrite nothing, and litter no project."""
    return Path(tempfile.mkdtemp(prefix="ferrypilot-plots-"))
