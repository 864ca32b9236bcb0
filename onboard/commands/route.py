"""`ferrypilot route import` and `ferrypilot route export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from onboard.errors import UserError
from onboard.text import printable

app = typer.Typer(
    name="route", help="Exchange the company's tracks as RTZ or GPX.", no_args_is_help=True
)

Kind = StrEnum("Kind", ["rtz", "rtzp", "gpx"])
RtzVersion = StrEnum("RtzVersion", ["1.0", "1.1", "1.2"])


@app.command("import")
def import_routes(
    files: Annotated[list[Path], typer.Argument(help="RTZ, RTZP or GPX files.")],
    config: Annotated[Path, typer.Option(help="The settings to put them in.")],
    add_terminals: Annotated[
        bool, typer.Option("--add-terminals", help="Make a terminal of an end that is near none.")
    ] = False,
) -> None:
    """Put routes in the settings as legs, in place of those between the same terminals."""
    import shutil

    from onboard.config import load_settings
    from onboard.config.route import Leg
    from onboard.shore.routes import legs
    from onboard.shore.routes.files import read_plans
    from onboard.shore.routes.settings_file import with_legs

    route = load_settings(config).route
    terminals = list(route.terminals)
    found: dict[str, tuple[Leg, str]] = {}
    for path in files:
        for plan in read_plans(path):
            if add_terminals or not route.terminals:
                terminals += legs.new_terminals(plan, terminals)
            try:
                for leg in legs.legs_of(plan, terminals, route.arrival_radius_m):
                    name = f"{leg.origin} to {leg.destination}"
                    if name in found and found[name][0] != leg:
                        raise UserError(f"another track for {name!r} came {found[name][1]}")
                    found[name] = leg, f"from {path.name}"
            except UserError as error:
                raise UserError(f"{path}: route {plan.name[:80]!r}: {error}") from None
    added, config = terminals[len(route.terminals) :], config.resolve()
    draft, before = (config.with_name(f"{config.name}.{end}") for end in ("new", "before"))
    try:
        text = with_legs(config.read_text(encoding="utf-8-sig"), added, list(found.values()))
        draft.write_text(text, encoding="utf-8")
        load_settings(draft)
        shutil.copymode(config, draft)
        shutil.copy2(config, before)
        draft.replace(config)
    finally:
        draft.unlink(missing_ok=True)
    for terminal in added:
        print(f"New terminal: {terminal.name}")
    for name, (leg, source) in found.items():
        print(printable(f"{name}: {len(leg.waypoints)} waypoints {source}"))
    print(f"The settings as they were are in {before}")


@app.command("export")
def export_routes(
    config: Annotated[Path, typer.Option(help="The settings that hold the legs.")],
    out: Annotated[Path, typer.Option(help="Folder for the files, one for each leg.")],
    kind: Annotated[Kind, typer.Option("--format")] = Kind.rtz,
    rtz_version: RtzVersion = RtzVersion["1.1"],
    force: Annotated[bool, typer.Option("--force", help="Replace files that are there.")] = False,
) -> None:
    """Write each leg as a route file, for a chart system."""
    from onboard.config import load_settings
    from onboard.shore.routes.files import file_content
    from onboard.shore.routes.legs import plans_of

    plans = {out / f"{plan.name}.{kind}": plan for plan in plans_of(load_settings(config).route)}
    if not plans:
        raise UserError(f"{config} has no route.legs; `ferrypilot survey` finds them in history")
    if not force and (there := [path for path in plans if path.exists()]):
        raise UserError(f"{there[0]} is already there: choose another --out, or add --force")
    out.mkdir(parents=True, exist_ok=True)
    for path, plan in plans.items():
        path.write_bytes(file_content(plan, kind.value, rtz_version.value))
        print(path)
