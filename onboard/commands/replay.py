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
    from onboard.replay.playback import Playback

app = typer.Typer()

Output = Callable[["Slice"], object]


@app.command("replay")
def replay(
    logs: Annotated[
        list[Path], typer.Argument(help="NMEA logs or recordings, in order; - is standard input.")
    ],
    config: Annotated[
        Path | None, typer.Option(help="Settings. Without it, a recording uses its own.")
    ] = None,
    mmsi: Annotated[
        int | None, typer.Option(min=1, max=999_999_999, help="See the log from this vessel.")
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
    """Run recorded input through the same engine as the daemon."""
    from onboard.config import load_settings
    from onboard.replay.playback import Playback, paced

    if speed is not None and not speed >= 0.01:
        raise UserError("--speed must be 0.01 or more")
    if display and (jsonl or speed or mqtt or report or csv):
        raise UserError("--display goes with no other output, and the page sets the speed")
    if report and csv and report.resolve() == csv.resolve():
        raise UserError("--report and --csv name the same file")
    settings = load_settings(config) if config else None
    brief = not (jsonl or mqtt or report or csv or display)
    playback = Playback(logs, settings, mmsi=mmsi, brief=brief, explains=display, warn=_say)
    gc.freeze()  # or every full collection, and the exit, would walk all the libraries
    if display:
        from onboard.outputs.display.replay import serve_replay

        serve_replay(playback, settings.display if settings else None)
        return
    with ExitStack() as stack:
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


def _play(
    playback: "Playback", slices: Iterable["Slice"], outputs: list[Output], jsonl: bool
) -> None:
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
    terminal.finish()
    if size and size["size_from"] != "settings":
        _say(f"own ship is taken as {own_size(size)}")
    for lack in playback.lacks:
        _say(lack)


def _say(text: str) -> None:
    from onboard.text import printable

    sys.stdout.flush()
    print(f"ferrypilot: {printable(text)}", file=sys.stderr)
