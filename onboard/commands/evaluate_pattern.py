"""`ferrypilot evaluate pattern`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from onboard.commands.train_pattern import Tracks, Vessels

app = typer.Typer()

Model = Annotated[
    Path | None, typer.Option(help="A trained model's folder, in place of the shipped one.")
]


def _print(result: dict[str, Any]) -> None:
    from onboard.shore.training.pattern.scores import summary

    first, last, whole = result["days"][0], result["days"][-1], result["shown_or_not"]
    days = first if first == last else f"{first} to {last}"
    print(
        f"The {result['model']} model was asked {result['asked']:,} times on {days},"
        f" and the tracks went on to cross in {whole['samples']:,}.\n{summary(result)}\n"
    )
    print(f"{'Side called wrong':<28}{'model':>8}{'constant velocity':>20}")
    rows = {f"up to {lead_s} s before": row for lead_s, row in result["by_lead_s"].items()}
    rows |= {"all its calls": result, "with geometry for the rest": whole}
    for label, row in rows.items():
        if row["error"] is not None:
            print(f"{label:<28}{row['error']:>8.1%}{row['baseline_error']:>20.1%}")
    if result["samples"]:
        print(f"\nIts probabilities are off by {result['calibration_error']:.1%} on average.")
    if outside := result.get("outside_route_samples"):
        print(f"{outside:,} samples lay outside its waters, and went to the general model.")


@app.command("pattern")
def evaluate_pattern(
    tracks: Tracks,
    vessels: Vessels = None,
    model: Model = None,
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
