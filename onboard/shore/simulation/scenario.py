"""Scenarios from every kind of file that holds them."""

import csv
import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pydantic import TypeAdapter, ValidationError

from onboard.config.vessel import Planner, Ship
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, bearing_deg, norm
from onboard.shore.simulation.conditions import Conditions
from onboard.shore.simulation.dnv import from_dnv, save_dnv
from onboard.shore.simulation.imazu import read_imazu
from onboard.shore.simulation.model import Scenario, Target
from onboard.shore.simulation.scenario_file import read_scenario, save_scenario

__all__ = ["Conditions", "Scenario", "Target", "load_scenarios", "save_dnv", "save_scenario"]

LARGEST_BYTES = 100_000_000
_NUMBERS = TypeAdapter(dict[str, float])


def load_scenarios(path: Path) -> list[Scenario]:
    """From a scenario file, a suite, a DNV situation, the Imazu table, or a folder.

    A folder gives its scenario files, or else its JSON files, in the order of their names.
    """
    files = [path]
    if path.is_dir():
        listed = sorted(file for file in path.iterdir() if not file.name.startswith("."))
        files = [file for file in listed if file.suffix.lower() == ".toml"]
        files = files or [file for file in listed if file.suffix.lower() == ".json"]
    scenarios = [scenario for file in files for scenario in _load_file(file)]
    if not scenarios:
        raise UserError(f"{path}: holds no scenarios")
    return scenarios


def _load_file(path: Path) -> list[Scenario]:
    kind = path.suffix.lower()
    _within_limit(path.stat().st_size, path)
    try:
        if kind == ".toml":
            return [read_scenario(path)]
        if kind in (".csv", ".tsv"):
            return read_imazu(path)
        if kind not in (".json", ".gz"):
            raise UserError(f"{path}: a scenario file ends in .toml, .json, .json.gz or .csv")
        with gzip.open(path) if kind == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
        _within_limit(len(content), path)
        data = json.loads(content)
        return [*map(_suite_case, data)] if isinstance(data, list) else [from_dnv(data, path.stem)]
    except KeyError as error:
        raise UserError(f"{path}: not a suite or a traffic situation: {error} is missing") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except (
        *(ValueError, TypeError, AttributeError, IndexError, ZeroDivisionError, RecursionError),
        *(EOFError, gzip.BadGzipFile, zlib.error, csv.Error),
    ) as error:
        raise UserError(f"{path}: cannot be read as scenarios: {error}") from None


def _within_limit(size: int, path: Path) -> None:
    if size > LARGEST_BYTES:
        raise UserError(f"{path}: larger than the limit of {LARGEST_BYTES // 10**6} MB")


def _suite_case(case: dict[str, Any]) -> Scenario:
    """Unless it says otherwise, a case is sailed under inland rules, to a waypoint."""
    ferry, (outline, *islands) = case["ferry"], case["water"]
    handling = ("length_m", "beam_m", "turn_rate_deg_s", "acceleration_mps2", "helm_delay_s")
    lat, lon = case["origin"]
    planner = {"rules": "inland", **case.get("planner", {})}
    if domain_m := case["domain_m"] or None:
        planner["domain_lengths"] = domain_m / ferry["length_m"]
    tide_mps, approach_mps = np.array(case.get("tide_mps", (0, 0))), ferry.get("approach_speed_mps")
    tide = {"current_kn": norm(tide_mps) / KNOT_MPS, "current_set_deg": bearing_deg(tide_mps)}
    return Scenario(
        name=str(case["name"]),
        seed=abs(int(case["seed"])),
        origin=(float(lat), float(lon)),
        start_m=np.array(ferry["start"], float).reshape(2),
        course_deg=float(ferry["course_deg"]),
        speed_mps=float(ferry["speed_mps"]),
        destination_m=np.array(ferry["destination"], float).reshape(2),
        arrival_radius_m=float(ferry["arrival_radius_m"]),
        ship=Ship(
            service_speed_kn=ferry["service_speed_mps"] / KNOT_MPS,
            **{key: ferry[key] for key in handling},
        ),
        approach_speed_kn=approach_mps and approach_mps / KNOT_MPS,
        planner=Planner.model_validate(planner),
        conditions=Conditions.model_validate(tide if tide_mps.any() else {}),
        domain_m=domain_m,
        water=shapely.Polygon(outline, islands),
        targets=tuple(
            Target(
                int(ship["mmsi"]),
                np.array(ship["track"], float),
                length_m=float(ship["length_m"]),
                beam_m=float(ship["beam_m"]),
                ais_class="B" if ship["ais_class"] == "B" else "A",
                ship_type=int(ship["ship_type"]),
                status=int(ship.get("status", 0)),
                tow_m=float(ship.get("tow_m", 0)),
                heading_deg=float(ship["heading_deg"]) if "heading_deg" in ship else None,
            )
            for ship in case["targets"]
        ),
        recorded=np.array(case["master_track"], float) if "master_track" in case else None,
        reference=_NUMBERS.validate_python(case.get("reference", {})),
    )
