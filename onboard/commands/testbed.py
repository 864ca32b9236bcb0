"""`ferrypilot testbed`."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from onboard.errors import UserError

app = typer.Typer(
    name="testbed",
    help="Mine risk situations from real traffic, and run the adviser through them.",
    no_args_is_help=True,
)
Folder = Annotated[Path, Argument(metavar="DIR", help="A test bed that `mine` made.")]


def _lengths_m(text: str) -> tuple[float, float]:
    if match := re.fullmatch(r"\s*(\d+\.?\d*)\s*[-–:]\s*(\d+\.?\d*)\s*m?", text):
        shortest_m, longest_m = sorted(map(float, match.groups()))
        return shortest_m, longest_m
    raise UserError(f"--own-length {text!r}: write the least and most metres, such as 150-200")


@app.command("mine")
def mine(
    tracks: Annotated[list[Path], Argument(help="AIS history: tables, NMEA logs or recordings.")],
    chart: Annotated[list[Path], Option(help="S-57 cells or a polygon file. May be repeated.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    vessels: Annotated[Path | None, Option(help="A table of names, types and lengths.")] = None,
    own: Annotated[
        list[int] | None, Option(metavar="MMSI", help="Only this own ship. May be repeated.")
    ] = None,
    own_length: Annotated[
        str | None, Option(metavar="MIN-MAX", help="Only own ships this long; the paper: 150-200.")
    ] = None,
    min_speed: Annotated[float, Option(min=1, max=60, help="Knots that own ship keeps over.")] = 5,
    window: Annotated[int, Option(min=2, max=30, help="Minutes in a situation; even.")] = 6,
    draught: Annotated[float, Option("--draught", "--draft", min=0, max=30, help="Metres.")] = 2.0,
    clearance: Annotated[float, Option(min=0, max=30, help="Metres under the keel.")] = 1.0,
    config: Annotated[
        Path | None, Option(help="Settings whose planner, hull and handling the scenarios take.")
    ] = None,
    layer: Annotated[str | None, Option(help="The layer of a polygon file that is water.")] = None,
    depth_field: Annotated[str | None, Option(help="A polygon file's field of depths.")] = None,
    train_share: Annotated[
        float, Option(min=0, max=0.9, help="Keep this share, the earliest, for training alone.")
    ] = 0.0,
    seed: Annotated[int, Option(min=0, help="Fixes the result.")] = 0,
    replace: Annotated[bool, Option("--replace", help="Replace a test bed in DIR.")] = False,
) -> None:
    """Find and cluster the situations in AIS history; write scenarios and a report."""
    if window % 2:
        raise UserError(f"--window {window}: windows overlap by half, so give an even number")
    length_m = _lengths_m(own_length) if own_length else None
    # Sums taken in one thread come out the same on every machine, and these are small.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    from onboard.config import load_settings
    from onboard.shore.charting import Needs, read_chart
    from onboard.shore.history import open_history
    from onboard.shore.testbed import mine as mining
    from onboard.shore.testbed import store
    from onboard.shore.testbed.finding.fleet import Fleet
    from onboard.shore.testbed.finding.scan import Criteria
    from onboard.shore.testbed.finding.waters import Waters
    from onboard.shore.testbed.reporting import page, terminal

    settings = load_settings(config)
    criteria = Criteria(min_speed, length_m, tuple(own or ()), window, train_share)
    with store.building(out, replace=replace) as folder:
        # The recorded ships passed under the bridges, so only spans of unknown height stay shut.
        needs = Needs(draught + clearance, headroom_m=0)
        waters = Waters(read_chart(chart, layer=layer, depth_field=depth_field), needs)
        with open_history(tracks, vessels) as history:
            fleet = Fleet(history.vessels, settings)
            for note in (*waters.notes, *fleet.notes()):
                typer.echo(note, err=True)
            sources = [path.resolve().name for path in (*tracks, *chart)]
            bed = mining.mine(history, fleet, waters, criteria, seed, sources, folder)
        store.save_bed(bed, folder)
        page.write_report(folder / store.REPORT, folder, bed, runs=store.runs(out))
    terminal.print_bed(bed)
    typer.echo(f"Report: {out / store.REPORT}")


@app.command("run")
def run(
    folder: Folder,
    most_frequent: Annotated[
        int, Option(min=0, metavar="N", show_default=False, help="The N most frequent clusters.")
    ] = 0,
    closest: Annotated[
        int, Option(min=0, metavar="N", show_default=False, help="The N closest as recorded.")
    ] = 0,
    sample: Annotated[
        int, Option(min=0, metavar="N", show_default=False, help="N clusters drawn at random.")
    ] = 0,
    cluster: Annotated[
        list[str] | None, Option(metavar="NAME", help="This cluster. May be repeated.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Fixes the sample.")] = 0,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="TABLE.KEY=VALUE", help="Change a setting in every scenario."),
    ] = None,
    jobs: Annotated[int, Option(min=1, max=256, help="Processes.")] = os.cpu_count() or 1,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score the adviser beside the recorded ship in each cluster, worst first.

    With no choice of clusters, it sails them all.
    """
    import orjson

    from onboard.shore.testbed import run as running
    from onboard.shore.testbed import store
    from onboard.shore.testbed.reporting import terminal

    bed = store.load_bed(folder)
    if not os.access(folder, os.W_OK):
        raise UserError(f"{folder}: the scores cannot be written there")
    chosen = running.choose(
        bed,
        names=cluster or (),
        most_frequent=most_frequent,
        closest=closest,
        sample=sample,
        seed=seed,
    )
    results = running.run(folder, bed, chosen, changes or (), jobs)
    table, page = running.save_run(folder, bed, results, changes or ())
    totals = running.summary(bed, results)
    if as_json:
        typer.echo(orjson.dumps(totals | {"results": [result.row() for result in results]}))
    else:
        terminal.print_run(results, totals)
    typer.echo(f"Every score: {table}\nReport: {page}", err=as_json)


@app.command("export")
def export(
    folder: Folder,
    out: Annotated[Path, Option(help="A new or empty folder.")],
) -> None:
    """Write each cluster's scenario as a DNV traffic situation."""
    from onboard.shore.simulation.scenario import load_scenarios, save_dnv
    from onboard.shore.testbed import store
    from onboard.shore.testbed.progress import progress

    bed = store.load_bed(folder)
    store.require_empty(out)
    out.mkdir(parents=True, exist_ok=True)
    with progress("Writing situations", len(bed.clusters)) as advance:
        for cluster in bed.clusters:
            [scenario] = load_scenarios(folder / cluster.scenario)
            save_dnv(scenario, out / f"{cluster.name}.json")
            advance()
    typer.echo(f"{len(bed.clusters):,} traffic situations in {out}")
