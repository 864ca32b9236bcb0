"""`ferrypilot run`."""

import os
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("run")
def run(
    config: Annotated[Path, typer.Option("--config", "-c", help="The settings file.")],
    state: Annotated[
        Path | None,
        typer.Option(
            envvar="STATE_DIRECTORY",
            help="Where to keep what survives a restart. For ferry.toml: ferry.state, beside it.",
        ),
    ] = None,
) -> None:
    """Run the daemon: NMEA in; advice out over MQTT and on the display."""
    from onboard.config import load_settings

    settings = load_settings(config)
    state = state or config.with_suffix(".state")
    logs = Path(os.environ.get("LOGS_DIRECTORY") or state / "recordings")

    import asyncio

    from onboard.daemon import Daemon
    from onboard.service.systemd import start_log

    async def serve() -> None:
        await Daemon(settings, state, settings.recorder.folder or logs).run()

    start_log()
    asyncio.run(serve())
