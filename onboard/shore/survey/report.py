"""The survey's report: what was found, how surely, and what to confirm."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from onboard.config.route import Leg
from onboard.geo import norm
from onboard.shore import plots
from onboard.shore.report.templating import opening, render
from onboard.shore.survey.findings import Survey, label
from onboard.shore.survey.maps import draw_map

MOST_MAPS = 12


def _map(found: Survey, pairs: Sequence[tuple[str, str]]) -> bytes:
    return plots.rendered(draw_map(found, dict.fromkeys(pairs)), "png")


def report_page(found: Survey) -> str:
    def length_m(leg: Leg) -> float:
        return float(norm(np.diff(found.metres(leg.waypoints), axis=0)).sum())

    legs = [(each.value.origin, each.value.destination) for each in found.legs]
    rounds = [list(pairwise((*each.value, each.value[0]))) for each in found.calls]
    maps = [
        (f"{label(each.value)}: {each.basis}", _map(found, pairs))
        for each, pairs in zip(found.calls[:MOST_MAPS], rounds, strict=False)
    ]
    if not rounds or not set(legs) <= set(rounds[0]):
        maps.append(("Every leg", _map(found, legs)))
    return opening("survey") + render(
        "survey/templates/report.html", found=found, maps=maps, label=label, length_m=length_m
    )
