"""What a failed input takes out of the picture."""

from onboard.picture.integrity.assessment import Assessment
from onboard.picture.sources import RADAR_KINDS, Source, Sources

_TRAFFIC = (frozenset({"VDM"}), RADAR_KINDS)
_MOSTLY = 0.5


def judge_inputs(now_s: float, sources: Sources, found: Assessment) -> None:
    inputs = sources.by_name.values()
    for source in inputs:
        key, (state, detail) = f"input:{source.name}", source.condition
        text = f"Input {source.name}: {detail}"
        if state in ("ok", "waiting"):
            continue
        if state == "silent" and source.kinds.keys() <= RADAR_KINDS:
            if not source.kinds:  # a radar with no targets has nothing to say
                found.note(key, text)
        elif state == "garbled" and source.reject_share < _MOSTLY and not source.refused(now_s):
            found.note(key, text)
        else:
            working = [other for other in inputs if other.condition[0] == "ok"]
            found.warn(key, text, source.pulse.heard_s, blinds=_alone_sees_ships(source, working))


def _alone_sees_ships(source: Source, working: list[Source]) -> bool:
    return any(
        kinds & source.kinds.keys() and not any(kinds & other.kinds.keys() for other in working)
        for kinds in _TRAFFIC
    )
