"""`ferrypilot chart`."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from onboard.errors import UserError
from onboard.text import printable

app = typer.Typer()
_WORLD = "-360,-90,360,90"


def _corners(bounds: str | None) -> tuple[float, ...]:
    try:
        west, south, east, north = map(float, (bounds or _WORLD).replace(",", " ").split())
    except ValueError:
        raise UserError("--bounds takes four numbers: WEST,SOUTH,EAST,NORTH") from None
    if not (-360 <= west < east <= 360 and -90 <= south < north <= 90):
        raise UserError("--bounds must be degrees in the order WEST,SOUTH,EAST,NORTH")
    return west, south, east, north


@app.command("chart")
def chart(
    charts: Annotated[
        list[Path], Argument(help="S-57 cells, exchange sets or zips; or files of water polygons.")
    ],
    draught: Annotated[
        float | None,
        Option("--draught", "--draft", min=0, max=30, help="Metres. Needed if there are depths."),
    ] = None,
    clearance: Annotated[
        float, Option(min=0, max=30, help="Metres to spare under the keel and over the mast.")
    ] = 1.0,
    air_draught: Annotated[
        float | None,
        Option(min=0, max=100, help="Metres. Without it, every bridge closes the water."),
    ] = None,
    out: Annotated[Path, Option(help="The water file to write.")] = Path("water.geojson"),
    picture: Annotated[
        Path | None, Option(help="The PNG to write; by default beside the water file.")
    ] = None,
    bounds: Annotated[
        str | None, Option(metavar="W,S,E,N", help="Keep only this area, in degrees.")
    ] = None,
    config: Annotated[
        Path | None, Option(help="Settings whose terminals, and the ways between, are drawn.")
    ] = None,
    layer: Annotated[str | None, Option(help="The layer of a polygon file that is water.")] = None,
    depth_field: Annotated[
        str | None, Option(help="A polygon file's field of least depths, in metres.")
    ] = None,
    harmless: Annotated[
        list[str] | None,
        Option(metavar="CLASS", help="An unknown class that is no obstacle. May be repeated."),
    ] = None,
) -> None:
    """Turn a chart into the water file that the daemon uses, with a picture to check."""
    from onboard.config import load_settings
    from onboard.shore.charting import Needs, read_chart
    from onboard.shore.charting.publish import publish

    settings = load_settings(config)
    read = read_chart(
        charts,
        layer=layer,
        depth_field=depth_field,
        bounds=_corners(bounds),
        harmless=harmless or (),
    )
    if read.has_depths and draught is None:
        raise UserError("this chart has depths: give the ship's --draught in metres")
    needs = Needs(
        (draught or 0) + clearance, math.inf if air_draught is None else air_draught + clearance
    )
    summary, warnings = publish(
        read,
        needs,
        settings,
        out,
        picture or out.with_suffix(".png"),
    )
    for line in summary:
        typer.echo(printable(line))
    for warning in warnings:
        typer.echo(f"warning: {printable(warning)}", err=True)
