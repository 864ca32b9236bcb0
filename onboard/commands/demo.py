"""`ferrypilot demo`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("demo")
def demo(
    browser: Annotated[
        bool, typer.Option(help="Open the display, where there is a screen.")
    ] = True,
) -> None:
    """Run the real daemon, broker and display on a recorded New York ferry crossing."""
    import asyncio

    from onboard.commands.demo_crossing import run_demo

    asyncio.run(run_demo(browser=browser))
