"""`ferrypilot evaluate pattern`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from onboard.commands.train_pattern import Tracks, Vessels

app = typer.Typer()


def _print(result: dict[str, Any]) -> None:
    first, last = result["days"][0], result["days"][-1]
    days = first if first == last else f"{first} to {last}"
    print(f"The {result['model']} model on {result['samples']:,} samples from {days}.\n")
    print(f"{'Side called wrong':<20}{'model':>8}{'constant velocity':>20}")
    rows = {f"{lead_s} s before": row for lead_s, row in result["by_lead_s"].items()}
    for label, row in (rows | {"all": result}).items():
        if row["error"] is not None:
            print(f"{label:<20}{row['error']:>8.1%}{row['baseline_error']:>20.1%}")
    print(f"\nIts probabilities are off by {result['calibration_error']:.1%} on average.")
    if outside := result.get("outside_route_samples"):
        print(f"{outside:,} samples lay outside its waters, and went to the general model.")
    if (forecasts := result.get("forecasts", {})).get("share"):
        print(
            f"It forecast a turn or stop for {forecasts['share']:.0%} of the targets."
            f" After {forecasts['after_s']} s the median miss is {forecasts['median_miss_m']} m;"
            f" constant velocity's is {forecasts['baseline_median_miss_m']} m."
        )


@app.command("pattern")
def evaluate_pattern(
    tracks: Tracks,
    vessels: Vessels = None,
    model: Annotated[
        Path | None, typer.Option(help="A trained model's folder, in place of the shipped one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score the crossing-pattern model against constant velocity, on days it did not train on."""
    from onboard.advice.predict.pattern import PatternModel
    from onboard.shore.history import open_history
    from onboard.shore.training.pattern import evaluate

    loaded = PatternModel(model)
    with open_history(tracks, vessels) as history:
        result = evaluate.evaluate_pattern(history, loaded)
    if not result["unseen"]:
        print("The model trained on all of these days, so this score flatters it.", file=sys.stderr)
    elif days := result["trained_days"]:
        print(f"Left out, since the model trained on them: {', '.join(days)}.", file=sys.stderr)
    if as_json:
        print(json.dumps(result))
    else:
        _print(result)
