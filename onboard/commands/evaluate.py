"""`ferrypilot evaluate`."""

from typing import Any

import typer
from typer.core import TyperGroup

from onboard.commands import (
    evaluate_forecast,
    evaluate_generated,
    evaluate_paper,
    evaluate_pattern,
    evaluate_suite,
)


class _SuiteByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, "--help"):
            args = ["suite", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    name="evaluate",
    help="Score the adviser on a suite, the pattern model on tracks, or the paper's method.",
    cls=_SuiteByDefault,
    no_args_is_help=True,
)
for command in (
    evaluate_suite,
    evaluate_generated,
    evaluate_pattern,
    evaluate_forecast,
    evaluate_paper,
):
    app.add_typer(command.app)
