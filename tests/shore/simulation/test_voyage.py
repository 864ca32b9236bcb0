import json
import socket
from dataclasses import replace

import numpy as np
import pytest

from onboard.config import Settings
from onboard.config.vessel import Ship
from onboard.errors import UserError
from onboard.shore.evaluation.score import score
from onboard.shore.simulation import trainer
from onboard.shore.simulation.choice import SHIPPED
from onboard.shore.simulation.scenario import load_scenarios, save_scenario
from onboard.shore.simulation.voyage import sail
from tests.support.engine import ferrypilot
from tests.support.service import Daemon, free_port
from tests.support.simulator import by_way_of, northbound, ship

CROSSING = northbound(ship(500, 500, 270), run_m=900, rules="inland")


@pytest.mark.parametrize("scenario", load_scenarios(SHIPPED), ids=lambda scenario: scenario.name)
def test_each_shipped_scenario_needs_advice_and_is_safe_with_it(scenario):
    assert not score(by_way_of(scenario)).safe
    result = score(sail(scenario))
    assert result.safe, result.verdict
    assert not result.hull_aground


def test_the_seed_fixes_the_voyage():
    def records(seed):
        slices = []
        sail(replace(CROSSING, seed=seed), slices.append)
        return [(made.record["own"], made.record["advice"]) for made in slices]

    assert records(1) == records(1) != records(2)


def test_simulate_plots_and_its_nmea_replays_to_the_same_advice(tmp_path):
    case, plot, log, config = (tmp_path / n for n in ("a.toml", "a.svg", "a.nmea", "ferry.toml"))
    save_scenario(CROSSING, case)
    result = json.loads(
        ferrypilot("simulate", case, "--json", "--plot", plot, "--nmea", log).stdout
    )
    assert result["safe"]
    assert result["passings"][0]["closest_m"] >= 100
    assert "DCPA (m)" in plot.read_text()
    ferrypilot("simulate", case, "--write-config", config)
    replayed = ferrypilot("replay", log, "--config", config, "--jsonl").stdout.splitlines()
    advice = {line["time"]: line["advice"] for line in map(json.loads, replayed)}
    for said in result["advice"]:
        minutes, seconds = divmod(said["at_s"], 60)
        assert advice[f"2026-06-01T12:{minutes:02}:{seconds:02}Z"]["text"] == said["text"]


@pytest.mark.parametrize("option", ["--export", "--write-config", "--nmea"])
def test_simulate_overwrites_nothing(tmp_path, option):
    (mine := tmp_path / "mine.toml").write_text("mine")
    done = ferrypilot("simulate", "paper-case-1", option, mine)
    assert (done.returncode, done.stderr.count("\n"), mine.read_text()) == (1, 1, "mine")
    assert "exists" in done.stderr


@pytest.fixture
def sprint(tmp_path):
    """A run of a few seconds that ends only if she turns, and the settings for it."""
    nimble = Ship(length_m=10, beam_m=3, service_speed_kn=10, turn_rate_deg_s=30, helm_delay_s=0)
    scenario = northbound(ship=nimble, destination_m=np.array([75.0, 0]), arrival_radius_m=40.0)
    save_scenario(replace(scenario, reference={"master_s": 20.0}), tmp_path / "sprint.toml")
    trainer.write_settings(scenario, tmp_path / "written.toml")
    return tmp_path / "sprint.toml", (tmp_path / "written.toml").read_text().split("[[inputs]]")[0]


def test_the_trainer_steers_by_a_real_daemon(tmp_path, sprint):
    case, settings = sprint
    with Daemon(tmp_path, settings, mqtt=f"embedded_port = {free_port()}") as daemon:
        daemon.start("--trainer")
        done = ferrypilot("simulate", case, "--feed", "--config", daemon.config, "--json")
    assert not done.returncode, done.stderr
    result = json.loads(done.stdout)
    assert result["outcome"] == "arrived"
    assert "starboard" in result["advice"][0]["text"].lower()


def test_the_trainer_sends_nothing_when_no_daemon_runs(tmp_path, sprint):
    case, settings = sprint
    with socket.socket(type=socket.SOCK_DGRAM) as port, socket.socket() as no_broker:
        port.bind(("127.0.0.1", 0))
        no_broker.bind(("127.0.0.1", 0))
        (config := tmp_path / "ferry.toml").write_text(
            f'{settings}[[inputs]]\nurl = "udp://127.0.0.1:{port.getsockname()[1]}"\n'
            f"[mqtt]\nembedded_port = {no_broker.getsockname()[1]}\n"
        )
        assert (
            "is the daemon running?"
            in ferrypilot("simulate", case, "--feed", "--config", config).stderr
        )
        with pytest.raises(BlockingIOError):
            port.recv(100, socket.MSG_DONTWAIT)


def test_the_trainer_picks_only_a_unicast_address():
    def address(*urls):
        return trainer.daemon_address(
            Settings.model_validate({"inputs": [{"url": u} for u in urls]})
        )

    assert address("udp://239.192.0.1:60001", "udp://0.0.0.0:10120") == ("127.0.0.1", 10120)
    with pytest.raises(UserError, match="no unicast"):
        address("udp://192.0.2.255:10110", "serial:///dev/ttyUSB0")
