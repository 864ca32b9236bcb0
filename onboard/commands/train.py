"""`ferrypilot train`."""

import typer

from onboard.commands import train_pattern, train_policy

app = typer.Typer(name="train", help="Train a model ashore.", no_args_is_help=True)
app.add_typer(train_pattern.app)
app.add_typer(train_policy.app)
