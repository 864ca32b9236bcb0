"""Settings that will do for a replay or a simulation, but not for advice on a bridge."""

from onboard.config import Settings

HANDLING = ("service_speed_kn", "turn_rate_deg_s", "acceleration_mps2")


def unfit(settings: Settings) -> list[str]:
    """Each reason not to run aboard, with what to do about it."""
    reasons = []
    if not settings.inputs:
        reasons.append("there is nothing to listen to: add an [[inputs]] table with a url")
    guessed = [key for key in HANDLING if key not in settings.ship.model_fields_set]
    if settings.route.terminals and guessed:
        reasons.append(
            f"advice needs own ship's speed and handling: under [ship], set {', '.join(guessed)}"
            " from her trials, or from `ferrypilot survey`"
        )
    if not settings.planner.look_ahead:
        reasons.append(
            "planner.look_ahead = false would put unchecked advice on the bridge: remove it"
        )
    return reasons
