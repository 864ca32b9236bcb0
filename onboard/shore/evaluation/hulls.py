"""True outlines, and the water between them. This shares no geometry with the adviser."""

import numpy as np
import shapely

from onboard.geo import Array, norm, vector
from onboard.shore.simulation.ferry import Voyage
from onboard.shore.simulation.model import MOORED, Target, position_at

CLEARANCE_M = 15.0
MOORED_CLEARANCE_M = 5.0


def outlines(
    centre_m: Array, heading_deg: Array, length_m: float, beam_m: float, tow_m: float = 0.0
) -> Array:
    """A rectangle for each row, lengthened astern by any tow."""
    stem, stern = vector(length_m / 2, heading_deg), -vector(length_m / 2 + tow_m, heading_deg)
    abeam = vector(beam_m / 2, heading_deg + 90)
    corners = np.stack([stem + abeam, stem - abeam, stern - abeam, stern + abeam], axis=1)
    return shapely.polygons(centre_m[:, None] + corners)


def gaps_m(voyage: Voyage, target: Target) -> Array:
    """Between own hull and the target's hull or tow, each second; infinite while far apart."""
    scenario, there_m = voyage.scenario, position_at(target.track, voyage.times_s)
    ranges_m, gaps = norm(there_m - voyage.position_m), np.full(len(there_m), np.inf)
    reach_m = (scenario.length_m + target.length_m) / 2 + target.tow_m + target.beam_m
    near = ranges_m <= np.nanmin(ranges_m) + reach_m
    heading_deg = target.headings_deg(voyage.times_s[near])
    # With no telling which way she lies, only her middle is certain.
    length_m = target.beam_m if np.isnan(heading_deg).any() else target.length_m
    size = length_m, target.beam_m, target.tow_m
    own = voyage.position_m[near], voyage.heading_deg[near], scenario.length_m, scenario.beam_m
    hers = outlines(there_m[near], np.nan_to_num(heading_deg), *size)
    gaps[near] = shapely.distance(outlines(*own), hers)
    return gaps


def clearance_m(target: Target, domain_m: float) -> float:
    """The least water to leave between the hulls. A small boat's domain allows her less."""
    return min(MOORED_CLEARANCE_M if target.status == MOORED else CLEARANCE_M, domain_m / 3)


def hull_aground(voyage: Voyage) -> bool:
    """Whether any of the hull left the water, away from the two ends, where berths touch land."""
    scenario, centre_m = voyage.scenario, voyage.position_m
    if (water := scenario.water_m) is None:
        return False
    ends_m = np.minimum(norm(centre_m - scenario.start_m), norm(centre_m - scenario.destination_m))
    away = ends_m > scenario.arrival_radius_m + scenario.length_m / 2
    shapely.prepare(water)
    hulls = outlines(centre_m[away], voyage.heading_deg[away], scenario.length_m, scenario.beam_m)
    return voyage.outcome == "aground" or not shapely.covers(water, hulls).all()
