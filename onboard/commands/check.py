"""`ferrypilot check`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("check")
def check(
    config: Annotated[Path, typer.Option("--config", "-c", help="The settings file.")],
    seconds: Annotated[
        float,
        typer.Option(min=1, max=600, help="How long to listen. A compass needs 30 to be judged."),
    ] = 30,
) -> None:
    """Check the settings, models, chart and broker, and judge each input and sensor."""
    import asyncio

    from onboard.config import load_settings
    from onboard.errors import UserError

    settings = load_settings(config)

    from onboard.service import check as checks

    faulty: list[str] = []

    def show(findings: Iterable[checks.Finding]) -> None:
        for verdict, part, text in findings:
            colour = {"ok": "green", "note": "yellow"}.get(verdict, "red")
            typer.echo(f"{typer.style(verdict.ljust(6), fg=colour)}{part}: {text}")
            faulty.extend([part] * (verdict == "FAULT"))

    async def try_connections() -> None:
        show([await checks.check_broker(settings), await checks.check_display(settings)])
        if settings.inputs:
            typer.echo(f"      listening for {seconds:.0f} s")
        show(await checks.check_inputs(settings, seconds))

    show([*checks.check_settings(settings)] or [checks.Finding("ok", "settings", str(config))])
    show(checks.check_models(settings))
    show(checks.check_route(settings))
    asyncio.run(try_connections())
    if faulty:
        raise UserError(f"not ready: see {', '.join(dict.fromkeys(faulty))}")
