"""`ferrypilot simulate`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onboard.errors import UserError

if TYPE_CHECKING:
    from onboard.shore.simulation.ferry import Voyage
    from onboard.shore.simulation.scenario import Scenario

app = typer.Typer()

Config = Annotated[
    Path | None, typer.Option(help="Take the ship, planner and models from a settings file.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="TABLE.KEY=VALUE", help="Such as planner.economy_weight=0.3."),
]
Current = Annotated[
    float | None, typer.Option(min=0, max=12, help="A current, by default across the direct line.")
]
HelmDelay = Annotated[
    float | None,
    typer.Option(min=0, max=60, help="The helm's true delay; the adviser is not told."),
]
Real = Annotated[
    bool, typer.Option("--real", help="A real hull, a human helm and a varying current, by seed.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command("simulate")
def simulate(
    scenario: Annotated[
        Path, typer.Argument(help="A scenario file, a shipped one, or a generated case: river-7.")
    ],
    case: Annotated[str | None, typer.Option(help="Which case, where a file holds many.")] = None,
    config: Config = None,
    changes: Changes = None,
    real: Real = False,
    current_kn: Current = None,
    helm_delay_s: HelmDelay = None,
    as_json: Json = False,
    plot: Annotated[
        Path | None, typer.Option(help="A .png, .svg or .pdf; else one in a temporary folder.")
    ] = None,
    nmea: Annotated[Path | None, typer.Option(help="Also write the NMEA to a new file.")] = None,
    feed: Annotated[
        bool, typer.Option("--feed", help="Feed the daemon that runs on --config, in real time.")
    ] = False,
    write_config: Annotated[
        Path | None, typer.Option(help="Only write the settings that `run` or `replay` needs.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(help="Only write the scenario, as .toml or as DNV's .json.")
    ] = None,
) -> None:
    """Sail one scenario through the real engine, steering as advised, and plot it."""
    from onboard.shore.simulation.choice import choose

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError("--plot must end in .png, .svg or .pdf")
    if plot and not plot.parent.is_dir():
        raise UserError(f"--plot: no folder {plot.parent}")
    if feed and (nmea or not config):
        raise UserError("--feed needs the daemon's settings as --config, and takes no --nmea")
    conditions = {"current_kn": current_kn, "helm_delay_s": helm_delay_s}
    names = [case] if case else []
    chosen, *others = choose(
        scenario, names, config, changes or [], real=real, numbers=None, **conditions
    )
    if others:
        raise UserError(
            f"{scenario} holds {1 + len(others)} cases: pick one, as in --case {chosen.name!r}, "
            "or score them all with `ferrypilot evaluate`"
        )
    if write_config or export:
        _write(chosen, write_config, export)
    elif feed and config:
        _feed(chosen, config, plot, as_json)
    else:
        _report(_sail(chosen, nmea, as_json), plot, as_json)


def _write(scenario: Scenario, settings: Path | None, export: Path | None) -> None:
    from onboard.shore.simulation.scenario import save_dnv, save_scenario
    from onboard.shore.simulation.trainer import write_settings

    if export:
        if not (save := {".toml": save_scenario, ".json": save_dnv}.get(export.suffix.lower())):
            raise UserError("--export must end in .toml or .json")
        if export.exists():
            raise UserError(f"{export} exists already: choose another name")
        save(scenario, export)
        print(f"Wrote {export}")
    if settings:
        write_settings(scenario, settings)
        print(f"Wrote {settings}")


def _show(second: int, text: str) -> None:
    from onboard.text import printable

    print(f"{second:5} s  {printable(text)}", flush=True)


def _sail(scenario: Scenario, nmea: Path | None, quiet: bool) -> Voyage:
    from onboard.shore.simulation.voyage import sail

    with nmea.open("x", encoding="ascii", newline="") if nmea else nullcontext() as log:
        voyage = sail(scenario, nmea_log=log)
    for entry in () if quiet else voyage.log:
        _show(*entry)
    return voyage


def _feed(scenario: Scenario, config: Path, plot: Path | None, as_json: bool) -> None:
    """For a person, she lies stopped after her arrival, so that the display keeps its fix."""
    import asyncio

    from onboard.config import load_settings
    from onboard.shore.simulation.trainer import feed_daemon

    settings, report = load_settings(config), partial(_report, plot=plot, as_json=as_json)
    if as_json:
        report(asyncio.run(feed_daemon(scenario, settings, lambda second, text: None)))
    else:
        asyncio.run(feed_daemon(scenario, settings, _show, report))


def _report(voyage: Voyage, plot: Path | None, as_json: bool) -> None:
    import json

    from onboard.shore.evaluation import scorecard
    from onboard.shore.evaluation.score import score
    from onboard.text import printable

    result = score(voyage)
    if as_json:
        log = [{"at_s": second, "text": text} for second, text in voyage.log]
        print(json.dumps(scorecard.as_json(result) | {"advice": log}))
    else:
        print()
        scorecard.show_passings(result)
        for reason, slices in voyage.unadvised.items():
            print(printable(f"No advice in {slices} slices: {reason}"))
        print(printable(f"{result.name}: {result.verdict}"), flush=True)
    if plot or not as_json:
        from onboard.shore.evaluation.drawing import draw_voyage, fresh_folder, save_figure
        from onboard.shore.plots import rendered

        figure = draw_voyage(voyage, result)
        if plot:
            plot.write_bytes(rendered(figure, plot.suffix[1:].lower()))
        if not as_json:
            print(f"Plots: {plot or save_figure(figure, result.name, fresh_folder())}")
