"""`ferrypilot evaluate forecast`."""

import json
from typing import Annotated, Any

import typer

from onboard.commands.evaluate_pattern import Model
from onboard.commands.train_pattern import Tracks, Vessels

app = typer.Typer()


def _print(result: dict[str, Any]) -> None:
    print(
        f"{'Targets':<11}{'Ahead':>7}{'Samples':>9}{'Bound held':>12}{'Median bound':>14}"
        f"{'Mean miss':>11}{'Constant velocity':>19}"
    )
    for kind in ("under_way", "stopped"):
        for lead_s, row in result[kind].items():
            print(
                f"{kind.replace('_', ' '):<11}{lead_s:>5} s{row['samples']:>9,}{row['held']:>12.1%}"
                f"{row['median_bound_m']:>12} m{row['mean_miss_m']:>9} m"
                f"{row['baseline_mean_miss_m']:>17} m"
            )


@app.command("forecast")
def evaluate_forecast(
    tracks: Tracks,
    vessels: Vessels = None,
    model: Model = None,
    ferries: Annotated[int, typer.Option(min=1, help="How many bridges to watch from.")] = 6,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Check that targets stay within their forecasts' 90% bounds, on tracks not trained on."""
    from onboard.advice.predict.pattern import PatternModel
    from onboard.shore.history import open_history
    from onboard.shore.training.forecast.calibration import calibration

    loaded = PatternModel(model) if model else None
    with open_history(tracks, vessels) as history:
        result = calibration(history, ferries, loaded)
    if as_json:
        print(json.dumps(result))
    else:
        _print(result)
