"""The `ferrypilot` command."""

import os
import sys
from importlib import import_module

import typer

from onboard.errors import UserError

# Each names a module of `onboard.commands` whose `app` holds the command, or a group of that name.
COMMANDS = (
    *("demo", "survey", "route", "run", "check", "replay"),
    *("simulate", "evaluate", "train", "chart", "testbed"),
)
SHORE_PACKAGES = {
    *("defusedxml", "duckdb", "jax", "jinja2", "markupsafe", "matplotlib", "onnx", "optax"),
    *("pyogrio", "pyproj", "sklearn", "tomlkit", "xgboost"),
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ferrypilot {version('ferrypilot')}")
        raise typer.Exit


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def root(
        version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True),
    ) -> None:
        """Crossing advice for a ferry's bridge. Uncertified decision support: it never steers."""

    for name in names:
        app.add_typer(import_module(f"onboard.commands.{name}").app)
    return app


def main() -> None:
    # The arrays aboard are small: a pool of BLAS threads only costs start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    asked = tuple(name for name in COMMANDS if name in sys.argv[1:2])
    try:
        build(asked or COMMANDS)()
    except UserError as error:
        sys.exit(f"ferrypilot: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"ferrypilot: {place}{error.strerror or error}")
    except ModuleNotFoundError as error:
        if error.name not in SHORE_PACKAGES:
            raise
        sys.exit('ferrypilot: this command needs the shore tools: pip install ".[shore]"')
