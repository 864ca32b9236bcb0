"""`ferrypilot replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("replay")
def replay(
    logs: Annotated[list[Path], typer.Argument(help="Logs or recordings; - is standard input.")],
    config: Annotated[Path | None, typer.Option(help="Settings.")] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print each slice as JSON.")] = False,
) -> None:
    """Run recorded input through the same engine as the daemon."""
    import orjson

    from onboard.config import load_settings
    from onboard.outputs.playback import Playback

    for item in Playback(logs, load_settings(config) if config else None):
        sys.stdout.buffer.write(
            orjson.dumps(item.record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
        )
        sys.stdout.buffer.flush()
