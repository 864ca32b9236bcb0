"""The chosen plan as the bridge gets it."""

from collections.abc import Callable
from dataclasses import dataclass

from onboard.advice.brief import Brief
from onboard.advice.costs.separation import ENTRY
from onboard.advice.explain import words
from onboard.advice.explain.by_eye import ByEye, threatened
from onboard.advice.explain.passings import track
from onboard.advice.explain.reasons import Reason, Reasons, broken_agreements, whistle
from onboard.advice.explain.why import explain
from onboard.advice.explain.words import Action
from onboard.advice.ownship.helm import Way
from onboard.advice.result import Advice, Decision
from onboard.advice.rollout.plans import DIRECT
from onboard.advice.route.berth import FACING_IN_DEG
from onboard.advice.search.judge import Verdicts
from onboard.advice.trial import unsafe_courses_deg
from onboard.geo import KNOT_MPS, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry.outlines import Outlines
from onboard.picture.scene import Scene


@dataclass(frozen=True, slots=True)
class Choice:
    """A plan, and the order that comes of it."""

    verdicts: Verdicts
    plan: int
    order: Way
    q_values: Callable[[], dict[str, float]]  # worked out only if someone asks why
    number: int
    age_s: float  # of that number
    new: bool
    by_eye: ByEye | None  # in a zone, or while she backs out
    backing: bool
    followed: bool
    own_way: bool
    settled_mps: float | None  # the last speed ordered, if she has had time to reach it


def stays(scene: Scene, verdicts: Verdicts, plan: int) -> bool:
    """Whether there is no saying when she may leave the berth."""
    problem = verdicts.voyages.problem
    if not problem.berthed:
        return False
    for_good = verdicts.voyages.rollouts.moored_s[plan] > problem.times_s[-2]
    return bool(scene.blind or not verdicts.safe[plan] or problem.waits or for_good)


def _departure(
    scene: Scene, choice: Choice, wait_s: float, compass: bool
) -> tuple[str, float | None]:
    if stays(scene, choice.verdicts, choice.plan):
        return "Stay at the berth", None
    if choice.order.speed_mps == 0:
        return f"Leave in {wait_s:.0f} s", wait_s
    course = words.true(choice.order.heading_deg, compass=compass)
    if not choice.backing:
        return f"Clear to leave on {course}", 0.0
    problem = choice.verdicts.voyages.problem
    facing_in = abs(signed_deg(problem.start.heading_deg - problem.present[0])) > FACING_IN_DEG
    return f"Clear to leave: {'back out' if facing_in else 'swing'}, then steer {course}", 0.0


def decide(
    scene: Scene, brief: Brief, outlines: Outlines, choice: Choice, reasons: Reasons
) -> Decision:
    assert scene.own is not None
    verdicts, plan, order, name = choice.verdicts, choice.plan, choice.order, scene.traffic.label
    voyages, compass = verdicts.voyages, scene.own.heading_deg is not None
    problem, safe, depart_in_s = voyages.problem, bool(verdicts.safe[plan]), None
    following = words.next_order(voyages.rollouts, plan, compass=compass)
    # What a turn takes off comes back by itself, and calls for no order.
    present = Way(problem.present.heading_deg, choice.settled_mps or problem.present.speed_mps)
    action = words.action(problem, order, present, compass=compass)
    met = reasons.passings(verdicts, plan, new_order=choice.new)
    reason = reasons.reason(verdicts, plan, action, met, name)
    manoeuvring = not problem.berthed and choice.by_eye is not None
    if problem.berthed:
        wait_s = following["in_s"] if following else float(problem.times_s[-1])
        text, depart_in_s = _departure(scene, choice, wait_s, compass)
        action, reason = Action(text), Reason(scene.blind) if scene.blind else reason
    elif choice.by_eye is not None:
        action, following = choice.by_eye.action(problem, backing=choice.backing), None
        if not (safe or threatened(verdicts, plan, own_way=choice.own_way)):
            ship = reason.target_id
            safe, reason = True, Reason(f"mind {name(ship)}" if ship else "mind the shore", ship)

    broken = broken_agreements(verdicts, plan)
    said = reason.text + (f" (Rule {reason.rule})" if reason.rule else "")
    if broken:
        said = f"the passing agreed with {name(min(broken))} is not safe: {said}"
    # To come back to her course is no manoeuvre for the target.
    signalled = Action("") if voyages.rollouts.homing[0, plan] else action
    signal = (
        None
        if problem.berthed
        else whistle(reason, signalled, restricted=brief.restricted_visibility)
    )
    course_deg, speed_kn = words.over_ground(order, problem.current_mps)
    drift_kn = round(float(norm(problem.current_mps)) / KNOT_MPS, 1)
    set_deg = round(float(bearing_deg(problem.current_mps))) % 360
    unsafe_deg = []
    if brief.wants_unsafe_courses:
        ring = order.speed_mps or problem.full_mps, vector(drift_kn * KNOT_MPS, set_deg)
        unsafe_deg = unsafe_courses_deg(problem, scene.traffic, outlines, *ring)
    advice = Advice(
        course_deg=course_deg,
        change_deg=0.0 if manoeuvring else round(signed_deg(course_deg - scene.own.course_deg), 1),
        speed_kn=speed_kn,
        heading_deg=round(order.heading_deg, 1) % 360 if compass else None,
        water_speed_kn=round(order.speed_mps / KNOT_MPS, 2),
        turn_deg=action.turn_deg,
        speed_change=action.speed_change,
        depart_in_s=depart_in_s,
        manoeuvring=manoeuvring,
        aside=choice.by_eye.aside if choice.by_eye else None,
        safe=safe,
        text=f"{action.text}, {said}" + (f"; {signal}" if signal and action.turn_deg else ""),
        action=action.text,
        reason=said,
        rule=reason.rule,
        target_id=reason.target_id,
        signal=signal,
        order_number=choice.number,
        next=following,
        arrival_in_s=round(float(voyages.arrival_s[plan])),
        track=track(voyages, plan),
        passings=met,
        unsafe_courses_deg=unsafe_deg,
        current={"set_deg": set_deg, "drift_kn": drift_kn} if drift_kn else None,
    )
    entries_s = verdicts.parts_s.get(ENTRY)
    avoided = [] if entries_s is None else voyages.targets.ids[entries_s[:, DIRECT] > 0].tolist()
    return Decision(
        advice,
        unresolved={*avoided, *(passing["id"] for passing in met)},
        why=lambda: explain(verdicts, plan, reason, choice.age_s, choice.q_values(), name),
        handling=problem.handling,
        followed=choice.followed,
        own_way=choice.own_way,
        threat=None if safe else reason.target_id,
        broken=broken,
    )
