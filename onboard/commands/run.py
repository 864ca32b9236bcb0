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
    trainer: Annotated[
        bool,
        typer.Option("--trainer", help="Take simulated sentences, and publish as PREFIX-trainer."),
    ] = False,
) -> None:
    """Run the daemon: NMEA in; advice out over MQTT and on the display."""
    from onboard.config import load_settings

    settings = load_settings(config)
    state = state or config.with_suffix(".state")
    logs = settings.recorder.folder or Path(
        os.environ.get("LOGS_DIRECTORY") or state / "recordings"
    )

    import asyncio
    from contextlib import ExitStack
    from tempfile import TemporaryDirectory

    from onboard.daemon import Daemon
    from onboard.service.systemd import start_log

    async def serve(folder: Path) -> None:
        await Daemon(settings, folder, logs, trainer=trainer).run()

    start_log()
    with ExitStack() as stack:
        if trainer:  # on the ship's own settings, it must leave nothing that could pass for real
            settings = settings.model_copy(update={"mqtt": settings.mqtt.apart("trainer")})
            state = Path(stack.enter_context(TemporaryDirectory(prefix="ferrypilot-trainer-")))
            logs /= "trainer"
        asyncio.run(serve(state))
