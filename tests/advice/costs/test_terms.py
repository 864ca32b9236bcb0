"""Each cost term alone. `paid` gives the direct run's cost first."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from onboard.advice.costs import berth, bow, duties, orders, separation, track, water
from onboard.advice.costs.term import Commitments
from onboard.advice.costs.terms import TERMS
from onboard.advice.ownship.helm import Way
from onboard.advice.problem import Bounds
from onboard.advice.rollout.plans import HOME
from onboard.advice.rules import rule09, rule10
from onboard.advice.search.judge import judge
from onboard.advice.tuning import Tuning
from onboard.errors import UserError
from tests.support.advice import HERE_M, Other, judged, leg_through, meeting, paid, problem_of

TUNING = Tuning()
STARBOARD, PORT, STOP = [(30, 5, 120)], [(330, 5, 120)], [(HOME, 0, 120)]
INLAND = problem_of(rules="inland")


def test_terms_have_names_of_their_own_and_only_two_are_gates():
    assert len({term.name for term in TERMS}) == len(TERMS)
    assert [term.name for term in TERMS if term.kind == "gate"] == ["domain", "aground"]


def test_an_unknown_weight_is_refused_by_name():
    assert Tuning.of({"order_s": 9}).order_s == 9
    with pytest.raises(UserError, match=r"planner\.tuning\.oder_s"):
        Tuning.of({"oder_s": 9})
    with pytest.raises(UserError, match="entry_s: must not be negative"):
        Tuning.of({"entry_s": -1})


def test_judging_changes_nothing_that_it_is_given():
    voyages = judged([(0, 5, 600)], others=[meeting(270)]).voyages
    before = voyages.rollouts.arrival_s.copy(), voyages.rollouts.table.copy()
    again = judge(voyages.rollouts, voyages.targets, voyages.commitments)
    assert again.cost_s[1] > 0
    assert (voyages.rollouts.arrival_s == before[0]).all()
    assert (voyages.rollouts.table == before[1]).all()


def test_an_entry_is_unsafe_and_one_deep_is_worse_than_two_shallow():
    verdicts = judged(STARBOARD, others=[meeting(180)])
    assert verdicts.safe.tolist() == [False, False, True]
    shallow = [meeting(180, east_m=50), meeting(180, east_m=-50, in_s=200)]
    assert (
        paid(separation.ENTRY, others=[meeting(180)])[0]
        > 3 * paid(separation.ENTRY, others=shallow)[0]
        > 0
    )


def test_a_track_across_a_tow_is_unsafe():
    def safe(ship_type):
        return judged(others=[meeting(270, east_m=-300, ship_type=ship_type)]).safe[1]

    assert (safe(70), safe(32)) == (True, False)


def test_closeness_falls_with_the_gap_and_grows_with_error_and_caution():
    def cost(east_m, **given):
        others = [meeting(180, east_m=east_m)]
        return paid(separation.CLOSENESS, others=others, problem=replace(INLAND, **given))[0]

    assert cost(62) > 20 * cost(80) > 20 * cost(200)
    assert cost(80, error_m=30.0) > 5 * cost(80)
    assert cost(120, economy_weight=0.1) > 20 > 1 > cost(120)


def test_lying_stopped_beside_a_ships_track_is_exposed_to_her_swerve():
    voyages = judged([(HOME, 0, 300)], others=[Other(-500, 240, 90, 3)], problem=INLAND).voyages

    def costs(blind_s):
        targets = replace(voyages.targets, blind_s=np.array([blind_s], np.float32))
        return judge(voyages.rollouts, targets, Commitments()).costs_s[separation.EXPOSURE]

    assert costs(35)[1] == 0 < 5 < costs(35)[2] < costs(55)[2]


def test_a_turn_at_an_uncertain_time_needs_more_room():
    own_error_m = judged(STARBOARD, problem=problem_of(timing_error_s=8.0)).voyages.own_error_m
    assert own_error_m[6, 1] == pytest.approx(10)
    assert own_error_m[6, 2] == pytest.approx(np.hypot(10, 8 * 5 * np.radians(30)), abs=0.5)


def test_the_bow_is_measured_from_her_stem():
    def cost(length_m):
        return paid(bow.BOW, others=[meeting(270, east_m=320, length_m=length_m)])[0]

    assert cost(30) < TUNING.against_habit_s
    assert cost(250) > TUNING.bow_cut_s
    assert paid(bow.BOW, others=[meeting(270, east_m=-150)]) == [0]


def test_leaving_the_water_soon_is_unsafe_and_passing_near_it_costs():
    problem = problem_of(water=shapely.box(-500, -500, 150, 2500))
    verdicts = judged(STARBOARD, [(15, 5, 105)], [(350, 5, 60)], problem=problem)
    assert verdicts.safe[1:].tolist() == [True, False, True, True]
    assert water.aground_in_s(verdicts.voyages)[2] == pytest.approx(63, abs=4)
    assert verdicts.costs_s[water.SHOAL][3] > 3 > verdicts.costs_s[water.SHOAL][4]


def test_time_is_the_arrival_and_a_short_cut_off_the_track_gains_nothing():
    assert paid(track.TIME) == pytest.approx([390], abs=0.1)
    problem = problem_of(leg=leg_through((500, 1000)))
    along, cut = paid(track.TIME, [(0, 5, 350)], problem=problem)
    assert along == cut == pytest.approx(437, abs=4)
    along, cut = paid(track.OFF_TRACK, [(0, 5, 350)], problem=problem)
    assert along == 0 < 50 < cut


def test_arriving_too_fast_costs():
    slowing, running_in = paid(berth.ARRIVING, [(0, 5, 395)], problem=problem_of(approach_kn=2))
    assert slowing == 0 < 30 < running_in


def test_at_the_berth_a_change_between_leaving_and_waiting_costs():
    lying = {"start": Way(0, 0), "order": Way(0, 0), "start_m": HERE_M.astype(np.float32)}
    given = {"problem": problem_of(berthed=True, **lying), "bound": Commitments(10.0)}
    go, wait, sideways = paid(berth.LEAVING, STOP, [(80, 5, 60)], **given)
    assert (go, sideways) == (0, 35)
    assert wait > TUNING.cast_off_s


def test_more_briefer_and_larger_orders_cost_more():
    plans = STARBOARD, [(30, 5, 10)], [(80, 5, 120)], [(30, 5, 60), (330, 5, 60)]
    none, plain, brief, large, many = paid(orders.ORDERS, *plans)
    assert none == 0 < 2 * TUNING.order_s < plain < min(brief, large, many)


def test_a_change_of_mind_costs_most_when_it_reverses_a_new_order():
    def costs(age_s):
        return paid(orders.CHANGE_OF_MIND, STARBOARD, PORT, bound=Commitments(age_s, 30.0))

    (_, further, back), (_, later, back_later) = costs(5.0), costs(200.0)
    assert back > further + TUNING.reversal_s > further > later == back_later


def test_changing_the_side_of_a_passing_costs():
    bound = Commitments(anticlockwise={1: True})
    costs = paid(orders.CHANGED_SIDE, STARBOARD, PORT, others=[meeting(180)], bound=bound)
    assert costs[1:] == [0, TUNING.changed_side_s]


def test_turning_about_costs_more_than_stopping():
    verdicts = judged([(170, 5, 60)], [(80, 5, 60)], STOP)
    assert (verdicts.costs_s[orders.ABOUT][2:] > 0).tolist() == [True, False, False]
    assert verdicts.cost_s[2] > verdicts.cost_s[4] + TUNING.about_s


def test_a_master_on_his_own_way_is_not_lightly_asked_to_leave_it():
    problem = problem_of(own_way=True, start=Way(15, 5), order=Way(15, 5))
    costs = paid(orders.NAGGING, [(15, 5, 30)], [(15, 2, 30)], problem=problem)
    assert costs == [TUNING.nagging_s, 0, TUNING.nagging_s]


def test_head_on_the_wrong_side_and_putting_off_cost():
    plans = [(30, 5, 160)], PORT, [(HOME, 5, 60), (40, 5, 110)]
    _, right, wrong, late = paid(duties.BREACHES, *plans, others=[meeting(180)])
    assert right == 0 < late < TUNING.wrong_turn_s < wrong


@pytest.mark.parametrize(("bank_m", "share"), [(2000, 1), (200, TUNING.stemming)])
def test_head_on_she_may_stem_a_stream_that_would_set_her_onto_the_bank(bank_m, share):
    problem = problem_of(water=shapely.box(-2000, -900, bank_m, 3000))
    problem = replace(problem, currents_mps=np.tile([1.0, 0], (len(problem.times_s), 1)))
    problem = replace(problem, bounds=Bounds(150, 0, 2, 180))
    others = [Other(-50, 1500, 180, 5, heading_deg=180)]
    plans = [(10, 5, 160)], [(351, 5, 10), (10, 5, 160)], [(340, 5, 10), (10, 5, 160)]
    _, right, stems, turns = paid(duties.BREACHES, *plans, others=others, problem=problem)
    assert (right, turns) == (0, TUNING.wrong_turn_s)
    assert stems == pytest.approx(share * turns, abs=2)


def test_at_speed_she_keeps_further_off_the_bank():
    def cost_s(straying_s):
        bank = shapely.box(-2000, -900, 13, 3000)
        return paid(
            water.SHOAL, problem=problem_of(water=bank, tuning=Tuning(straying_s=straying_s))
        )

    assert cost_s(TUNING.straying_s)[0] > cost_s(0)[0] + TUNING.order_s


def test_standing_on_means_keeping_course_and_speed():
    plans = STARBOARD, [(HOME, 2, 100)], [(HOME, 5, 260), (50, 5, 60)]
    costs = paid(duties.NOT_STANDING_ON, *plans, others=[meeting(90, in_s=300)])
    assert costs == [0, TUNING.not_standing_on_s, TUNING.not_standing_on_s, 0]


def test_an_alteration_must_be_large_enough_to_see():
    costs = paid(duties.UNSEEN, [(10, 5, 150)], STARBOARD, others=[meeting(270)])
    assert costs == [0, TUNING.unseen_s, 0]


def test_rule_9_the_port_half_of_a_channel_costs_only_a_ship_that_follows_it():
    def costs(west_m, axis_deg=0):
        channel = shapely.box(west_m, -500, west_m + 300, 2500), "channel", axis_deg
        return paid(rule09.WRONG_HALF, problem=problem_of(lanes=[channel]))[0]

    assert costs(-230) == costs(-230, 180) == costs(-70, 90) == 0
    assert costs(-70) == costs(-70, 180) > 300


def test_rule_9_a_ship_in_a_channel_that_may_be_large_is_not_impeded():
    problem = problem_of(lanes=[(shapely.box(-2000, 600, 2000, 900), "channel", 90)])

    def costs(length_m):
        others = [meeting(90, 12, in_s=150, east_m=-60, length_m=length_m)]
        return paid(rule09.IMPEDING, STOP, others=others, problem=problem)

    assert costs(200) == costs(np.nan) == [TUNING.impeding_s, 0]
    assert costs(40) == [0, 0]


def test_rule_10_a_slanting_crossing_of_a_lane_costs_and_using_it_does_not():
    def costs(flow_deg):
        lane = shapely.box(-2000, 300, 2000, 900), "lane", flow_deg
        return paid(rule10.OBLIQUE, [(30, 5, 230)], problem=problem_of(lanes=[lane]))

    slanting, square = costs(120)
    assert square == 0 < 60 < slanting
    assert costs(10) == [0, 0]


def test_a_moored_ship_alongside_is_no_entry_while_she_draws_away():
    assert judged(others=[Other(14, -5, heading_deg=0, status=5)]).safe[1]


def test_a_wait_does_not_make_a_shoal_cheaper():
    headland = shapely.box(-900, 500, -15, 700)
    problem = problem_of(water=shapely.box(-900, -900, 900, 3000).difference(headland))
    past = (0, 5, 250)
    _, direct_s, waiting_s = paid(water.SHOAL, [past], [*STOP, past], problem=problem)
    assert waiting_s > 0.7 * direct_s > 10


def test_an_order_too_brief_for_a_late_helm_is_dear():
    _, fleeting_s, held_s = paid(orders.ORDERS, [(30, 5, 5)], [(30, 5, 15)])
    assert fleeting_s - held_s == pytest.approx(TUNING.fleeting_order_s, abs=15)
