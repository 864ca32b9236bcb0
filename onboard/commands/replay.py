"""`ferrypilot replay`."""

import gc
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onboard.errors import UserError

if TYPE_CHECKING:
    from onboard.engine import Slice
    from onboard.replay.playback import Playback, Reader

app = typer.Typer()

Output = Callable[["Slice"], object]


@app.command("replay")
def replay(
    logs: Annotated[
        list[Path],
        typer.Argument(
            help="NMEA logs or recordings in order, or AIS history; - is standard input."
        ),
    ],
    config: Annotated[
        Path | None, typer.Option(help="Settings. Without it, a recording uses its own.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="TABLE.KEY=VALUE", help="Such as planner.economy_weight=0.3."
        ),
    ] = None,
    mmsi: Annotated[
        int | None, typer.Option(min=1, max=999_999_999, help="See the log from this vessel.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="UTC", help="Such as 2026-06-01T06:00 or 06:00.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="UTC", help="A bare date means all of that day.")
    ] = None,
    vessels: Annotated[
        Path | None, typer.Option(help="Names, kinds and sizes for the vessels of AIS history.")
    ] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="Print each slice as JSON, in place of the summary.")
    ] = False,
    speed: Annotated[
        float | None, typer.Option(help="Pace it: 1 is real time. Otherwise, as fast as it goes.")
    ] = None,
    mqtt: Annotated[
        str | None, typer.Option(metavar="URL", help="Publish to a broker, under PREFIX-replay.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained report.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write one row for each encounter.")
    ] = None,
    display: Annotated[
        bool, typer.Option("--display", help="Serve the bridge display, with a timeline.")
    ] = False,
) -> None:
    """Run a log, or a ferry's AIS history, through the daemon's engine, and score the day."""
    gc.set_threshold(100_000)  # imports and records make many objects, and hardly any cycles

    from onboard.config import Settings, load_settings
    from onboard.config.changes import changed_settings
    from onboard.feeds.logs import read_logs
    from onboard.replay.playback import Playback, paced
    from onboard.replay.tables import are_tables
    from onboard.replay.window import Window

    if speed is not None and not speed >= 0.01:
        raise UserError("--speed must be 0.01 or more")
    if display and (jsonl or speed or mqtt or report or csv):
        raise UserError("--display goes with no other output, and the page sets the speed")
    if report and csv and report.resolve() == csv.resolve():
        raise UserError("--report and --csv name the same file")
    settings = load_settings(config) if config else None
    summary_only = not (jsonl or mqtt or report or csv or display)
    window, changes = Window.read(start, end), changes or []
    with ExitStack() as stack:
        read: Reader = read_logs
        if are_tables(logs):
            from onboard.shore.history import open_history
            from onboard.shore.shadow import as_heard, first_heard_s

            mmsi = mmsi or changed_settings(settings or Settings(), changes).ship.mmsi
            history = stack.enter_context(open_history(logs, vessels))
            window = window.dated(first_heard_s(history, mmsi))
            read = lambda _: as_heard(history, mmsi, window)  # noqa: E731
        elif vessels:
            raise UserError("--vessels goes with AIS history, and these files are logs")
        playback = Playback(
            logs,
            settings,
            mmsi=mmsi,
            changes=changes,
            window=window,
            read=read,
            summary=summary_only,
            explains=display,
            warn=_say,
        )
        gc.freeze()  # or every full collection, and the exit, would walk all the libraries
        if display:
            from onboard.replay.display import serve_replay

            serve_replay(playback, settings.display if settings else None)
            return
        outputs: list[Output] = []
        if report:
            from onboard.shore.report.page import reporting

            outputs.append(stack.enter_context(reporting(report, playback)))
        if csv:
            from onboard.shore.report.table import exporting

            outputs.append(stack.enter_context(exporting(csv)))
        if mqtt:
            from onboard.replay.mqtt import publishing, replay_broker

            broker = replay_broker(mqtt, playback.engine.settings.mqtt)
            send = stack.enter_context(publishing(broker))
            outputs.append(lambda item: send(item.record))
            _say(f"publishing to {broker.url} under {broker.prefix}/")
        _play(playback, paced(playback, speed) if speed else playback, outputs, jsonl)
    for path in filter(None, (report, csv)):
        _say(f"wrote {path}")


def _play(playback: Playback, slices: Iterable[Slice], outputs: list[Output], jsonl: bool) -> None:
    import orjson

    from onboard.replay.summary import Terminal, own_size

    as_line = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    terminal, played, size = Terminal(), False, None
    for item in slices:
        record, played = item.record, True
        if jsonl:
            sys.stdout.buffer.write(orjson.dumps(record, option=as_line))
            sys.stdout.buffer.flush()
            size = record["own"] or size
        else:
            terminal.show(item)
        for output in outputs:
            output(item)
    if not played:
        raise UserError(f"nothing to replay: {' '.join(playback.lacks) or 'the log is too short'}")
    if not jsonl:
        terminal.finish()
    if size and size["size_from"] != "settings":
        _say(f"own ship is taken as {own_size(size)}")
    for lack in playback.lacks:
        _say(lack)


def _say(text: str) -> None:
    from onboard.text import printable

    sys.stdout.flush()
    print(f"ferrypilot: {printable(text)}", file=sys.stderr)
