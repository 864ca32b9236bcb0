"""`ferrypilot demo`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("demo")
def demo(
    browser: Annotated[
        bool, typer.Option(help="Open the display, where there is a screen.")
    ] = True,
    recorded: Annotated[
        bool, typer.Option("--recorded", help="Show the crossing that her master really made.")
    ] = False,
) -> None:
    """Run the real daemon, broker and display, with a ferry that follows the advice."""
    import asyncio

    from onboard.commands.demo_daemon import run_demo
    from onboard.commands.demo_shows import Recorded, RoundTrip

    asyncio.run(run_demo(Recorded() if recorded else RoundTrip(), browser=browser))
