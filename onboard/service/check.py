"""An installation, tried part by part before it is left to run."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from shapely import Point
from shapely.ops import nearest_points

from onboard.bridge import models
from onboard.config import Settings
from onboard.config.sensors import Input
from onboard.errors import UserError
from onboard.events import Event, SourceChange, Tick
from onboard.feeds import links
from onboard.feeds.framing import Framer
from onboard.feeds.live import Feed
from onboard.feeds.logs import unwrap
from onboard.geo import KNOT_MPS, Frame, norm
from onboard.nmea.decoder import Decoder
from onboard.nmea.reports import Reject
from onboard.outputs.broker import embedded
from onboard.outputs.display.access import Access
from onboard.outputs.mqtt import Publisher, first_of
from onboard.picture.lookout import Lookout
from onboard.picture.scene import Own, Scene
from onboard.service.clock import Clock
from onboard.service.fitness import unfit

CHECKS_COMPASS_KN = 4  # any slower, and a stream could account for a wrong heading
BAUD_RATES = (4800, 38400, 9600, 19200, 115200, 57600)
BAUD_TRIAL_S = 2.2  # a GPS speaks once a second, and some only every other


class Finding(NamedTuple):
    verdict: str  # "ok", "note" or "FAULT"
    part: str
    text: str


def check_settings(settings: Settings) -> Iterator[Finding]:
    yield from (Finding("FAULT", "settings", reason) for reason in unfit(settings))


def check_models(settings: Settings) -> Iterator[Finding]:
    for part, load in (
        ("policy model", lambda: models.load_adviser(settings, None).version),
        ("pattern model", lambda: models.load_pattern(settings).version),
    ):
        try:
            yield Finding("ok", part, f"version {load()}")
        except UserError as error:
            yield Finding("FAULT", part, str(error))


def check_route(settings: Settings) -> Iterator[Finding]:
    route = settings.route
    if not route.terminals:
        text = "route.terminals is not set: it will track and alert, but give no advice"
        yield Finding("note", "route", text)
    try:
        water = models.load_water(settings)
    except UserError as error:
        yield Finding("FAULT", "water", str(error))
        return
    if water is None:
        yield Finding("note", "water", "route.water is not set, so land is not checked")
        return
    for terminal in route.terminals:
        nearest = nearest_points(water.geometry, Point(terminal.lon, terminal.lat))[0]
        off_m = float(norm(Frame(terminal.lat, terminal.lon).to_metres(nearest.y, nearest.x)))
        if water.contains(terminal.lat, terminal.lon):
            verdict, text = "ok", "lies in the water"
        elif off_m <= route.arrival_radius_m:
            verdict, text = "ok", f"lies {off_m:.0f} m from the water, within the arrival radius"
        elif abs(terminal.lon) <= 90 and water.contains(terminal.lon, terminal.lat):
            verdict, text = "FAULT", "lies outside the water: its lat and lon are swapped"
        else:
            verdict, text = "FAULT", f"lies {off_m:,.0f} m outside the water"
        yield Finding(verdict, f"terminal {terminal.name}", text)


async def check_broker(settings: Settings) -> Finding:
    try:
        publisher = Publisher(settings.mqtt)
        if settings.mqtt.url is None:
            async with embedded(settings.mqtt.embedded_port):
                return Finding("ok", "broker", f"the embedded one can listen on {publisher.url}")
    except UserError as error:
        return Finding("FAULT", "broker", str(error))
    if fault := await publisher.probe():
        return Finding("FAULT", "broker", f"{publisher.url}: {fault}")
    return Finding("ok", "broker", f"{publisher.url} passes our messages on")


async def check_display(settings: Settings) -> Finding:
    listen = settings.display.listen
    try:
        Access(settings.display)
        loop = asyncio.get_running_loop()
        (await loop.create_server(asyncio.Protocol, *settings.display.address)).close()
    except UserError as error:
        return Finding("FAULT", "display", str(error))
    except OSError as error:
        return Finding("FAULT", "display", f"cannot listen on {listen}: {links.cause(error)}")
    return Finding("ok", "display", f"can listen on {listen}")


async def check_inputs(settings: Settings, seconds: float) -> list[Finding]:
    """The inputs, and what the daemon's own integrity monitor makes of them."""
    if not settings.inputs:
        return []
    scene, listened_s = await _listen(settings, Lookout(settings), seconds)
    rows = {row["name"]: row for row in scene.health["sources"]}
    inputs = await asyncio.gather(
        *(_judge(spec, rows.get(spec.name), listened_s) for spec in settings.inputs)
    )
    return [*inputs, *judge_sensors(scene, listened_s)]


def judge_sensors(scene: Scene, listened_s: float) -> Iterator[Finding]:
    own, health = scene.own, scene.health
    if own is None or scene.distrust:
        yield Finding("FAULT", "own ship", scene.distrust or "no position fix")
    else:
        yield Finding("ok", "own ship", f"{own.lat:.5f}, {own.lon:.5f} from {health['gps']}")
    if own and own.size_from == "default":
        text = "AIS has not given it yet: set ship.length_m and ship.beam_m"
        yield Finding("note", "own size", text)
    for key, text, _ in scene.findings:
        part = key.partition(":")[0].partition("_")[0]
        if part != "input" and key != "ais_silent" and text != scene.distrust:  # each has its line
            yield Finding("FAULT", "AIS" if part == "ais" else part, text)
    if own and not any(key == "compass" for key, _, _ in scene.findings):
        yield _compass(own, health)
    if any("VDM" in row["sentences"] for row in health["sources"]):
        yield Finding("ok", "targets", f"{len(scene.traffic)} tracked")
    else:
        yield Finding(
            "FAULT",
            "targets",
            f"no other ship's AIS (VDM) in {listened_s:.0f} s: check the transponder's antenna and"
            " that its port sends VDM, or try again with a ship in range",
        )


def _compass(own: Own, health: dict[str, Any]) -> Finding:
    if own.heading_deg is None:
        if any(sensor["kind"] == "compass" for sensor in health["sensors"]):
            return Finding("FAULT", "compass", "its heading is not fresh, or is not believed")
        return Finding("note", "compass", "none was heard, so orders give the course over ground")
    text = f"{own.heading_deg:03.0f}° from {health['compass']}"
    if own.speed_mps < CHECKS_COMPASS_KN * KNOT_MPS:
        unproved = "only the track can bear it out, so check again under way"
        return Finding("note", "compass", f"{text}; {unproved}")
    return Finding("ok", "compass", f"{text}, on a track of {own.course_deg:03.0f}°")


async def _listen(settings: Settings, lookout: Lookout, seconds: float) -> tuple[Scene, float]:
    """The first slice after `seconds`, and how long it took to come."""
    clock = Clock()
    scenes: list[Scene] = []

    def take(event: Event) -> None:
        scenes.extend(s for s in lookout.feed(event) if clock() - clock.started_s >= seconds)

    async def read(spec: Input) -> None:
        try:
            await Feed(spec, take, clock).run()
        except UserError:
            detail = "the port is in use; if the daemon is running, stop it first"
            take(SourceChange(spec.name, False, detail, clock()))
            await asyncio.Future()

    async def tick() -> None:
        while not scenes:
            await asyncio.sleep(0.1)
            take(Tick(clock()))

    await first_of(tick(), *(read(spec) for spec in settings.inputs))
    return scenes[0], clock() - clock.started_s


async def _judge(spec: Input, row: dict[str, Any] | None, listened_s: float) -> Finding:
    part = f"input {spec.name}"
    if row is None or (row["state"] == "down" and not row["sentences"]):
        text = row["detail"] if row else "no answer"
        hint = ": join the dialout group" if text == "Permission denied" and spec.device else ""
        return Finding("FAULT", part, f"{spec.url}: {text}{hint}")
    refused = ", ".join(f"{count} {cause}" for cause, count in row["rejects"].items())
    if row["sentences"]:
        rates = ", ".join(f"{kind} {n / listened_s:.1f}/s" for kind, n in row["sentences"].items())
        text = f"{spec.url}: {rates}"
        text += f"; refused {refused} ({row['reject_share']:.0%} of lines lately)" * bool(refused)
        if row["state"] != "ok":
            return Finding("FAULT", part, f"{text}; {row['detail']}")
        return Finding("note" if refused else "ok", part, text)
    if "simulated" in row["rejects"] or "checksums" in row["detail"]:
        return Finding("FAULT", part, row["detail"])
    text = "bytes but no valid sentences" if refused else f"nothing in {listened_s:.0f} s"
    text = f"{spec.url}: {text}"
    if spec.scheme == "serial":
        if baud := await likely_baud(spec):
            text += f" at {spec.baud} baud; it reads at {baud}, so set ?baud={baud}"
        else:
            text += "; no usual baud rate reads it: check the cable, and try swapping wires A and B"
    return Finding("FAULT", part, text)


async def likely_baud(spec: Input) -> int | None:
    """The first other rate at which the port gives a sentence with a good checksum."""
    for baud in BAUD_RATES:
        with suppress(Exception):  # a time-out, or a rate that the adapter cannot do
            if baud != spec.baud and await asyncio.wait_for(_reads(spec, baud), BAUD_TRIAL_S):
                return baud
    return None


async def _reads(spec: Input, baud: int) -> bool:
    reader, writer = await links.open_serial(spec.device, baud)
    framer, decoder = Framer(), Decoder()
    try:
        while data := await reader.read(4096):
            lines = (unwrap(raw.decode("latin-1"), spec.name) for raw in framer.lines(data))
            if any(
                line and line.text and type(decoder.decode(line)) is not Reject for line in lines
            ):
                return True
        return False
    finally:
        await links.close(writer)
