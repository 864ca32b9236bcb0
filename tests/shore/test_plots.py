from xml.etree import ElementTree

import numpy as np
import pytest

from onboard.shore.evaluation.drawing import as_passage
from onboard.shore.plots import draw_plot, rendered
from tests.support.simulator import by_way_of, northbound, ship


def panels(voyage):
    return {axes.get_ylabel(): axes for axes in draw_plot(as_passage(voyage, "")).axes}


def test_the_curves_are_the_true_distance_dcpa_and_tcpa():
    drawn = panels(by_way_of(northbound(ship(300, 2000, 180))))
    at_100_s = [
        drawn[name].lines[0].get_ydata()[100] for name in ("Distance (m)", "DCPA (m)", "TCPA (s)")
    ]
    assert at_100_s == pytest.approx([np.hypot(300, 1000), 300, 100])


def test_a_turn_through_north_is_a_small_turn():
    course_deg = panels(by_way_of(northbound(), (-100, 1000)))["Course (°)"].lines[0].get_ydata()
    assert np.ptp(course_deg) == pytest.approx(11.4, abs=0.1)


def test_a_name_stays_text_and_the_svg_is_repeatable():
    name = "_<script>$\\bad{$\x00"
    passage = as_passage(by_way_of(northbound(ship(300, 2000, 180, name=name))), name)
    svg = rendered(draw_plot(passage), "svg")
    assert "_<script>$\\bad{$?: 300 m" in ElementTree.fromstring(svg).itertext()
    assert svg == rendered(draw_plot(passage), "svg")
