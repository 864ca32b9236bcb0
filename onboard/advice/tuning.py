"""Every weight and threshold of the adviser. `planner.tuning.NAME` in the settings changes one.

A cost is the time, in seconds, that a master would lose to avoid the thing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

from onboard.errors import UserError


@dataclass(frozen=True, slots=True)
class Tuning:
    # Separation
    entry_s: float = 600  # for entering the water to keep out of; more the deeper
    crowding_s: float = 60  # at the edge of that water, falling away over the margin
    squeeze_s: float = 400  # more, close to the edge: a squeeze is dearer than going round
    crowding_berthed: float = 0.8  # how much of that counts while own ship lies at her berth
    margin_errors: float = 0.45  # the margin, as a share of the 90% bound on both ships' errors
    fix_error_m: float = 10  # of the two ships' fixes, which no measured error can show
    answering_s: float = 20  # after she is heard and the helm acts, the time to open a gap
    exposure: float = 2.5  # for each second spent close where a swerve would reach own ship
    swerve: float = 0.36  # the share of her speed that a swerve sets a ship aside
    most_swerve_mps: float = 1.5  # a faster craft's bound is wide already
    most_error_m: float = 50  # beyond this, a margin grows only by a share of the error:
    error_share: float = 0.4  # a craft that alters so freely is also quick to keep clear
    stopped_error_m: float = 20
    moored_error_m: float = 3
    trusted_sizes: float = 3.0  # a forecast means little once its error is this many domains
    least_trusted_s: float = 105  # but this near, every forecast is believed
    discomfort_s: float = 60  # for coming within the wider berth that caution asks for
    usual_economy: float = 0.7  # the economy weight at which no wider berth is asked for
    # Crossing ahead
    bow_cut_s: float = 120  # for crossing ahead well within the room that she is owed
    bow_margin_s: float = 13  # of her run, either side of the room that she is owed
    bow_shaved: float = 0.1  # the share of that cost for leaving exactly that room
    bow_shaved_strictly: float = 0.9  # to a large ship, or under the rules of the sea
    against_habit_s: float = 3  # passing ahead, with room, where masters pass astern
    casting_off_s: float = 25  # how long leave to go must stay good
    # Water
    aground_s: float = 1500
    grazing_s: float = 60  # for the closest that the hull comes to the edge
    mistimed_errors: float = 0.65  # the margin in a turn, as a share of what a late helm adds
    straying_s: float = 0.7  # the least margin, as a time at her speed
    mendable_s: float = 110  # beyond this, a corner can still be rounded more widely
    # The company's track
    off_track: float = 0.4  # for each second outside the cross-track limit
    # Rules
    wrong_side_s: float = 250
    wrong_turn_s: float = 200  # where a rule forbids it; less where it is only discouraged
    stemming: float = 0.2  # the share of that for a turn that only stems a set onto the bank
    putting_off: float = 0.15  # Rule 16: for each second that a give-way ship holds on
    not_standing_on_s: float = 200
    standing_on_sizes: float = 3.0  # a stand-on ship acts with this many domains' run in hand
    seen_deg: float = 20  # Rule 8: an alteration must be large enough for the target to see
    unseen_s: float = 25
    impeding_s: float = 150  # Rule 9: crossing close ahead of a ship that is bound to a channel
    wrong_half: float = 0.5  # Rule 9: for each second on the port side of a narrow channel
    oblique: float = 2.5  # Rule 10: for each second in a lane, by how far from square she heads
    # Orders
    new_order_deg: float = 5  # a smaller change is a trim, and no new order
    new_order_mps: float = 0.25
    order_s: float = 5.5
    brief_order_s: float = 6  # more, for one that is replaced before the helm has settled on it
    fleeting_order_s: float = 60  # more, for one so brief that a late helm would hold it too long
    small_turn_s: float = 8
    easing_s: float = 4  # a change of course is preferred to one of speed
    change_of_mind_s: float = 3
    hasty_s: float = 5  # more, just after the last order
    reversal_s: float = 15  # more, for a turn back the other way
    changed_side_s: float = 14
    flicker_s: float = 0.7  # the next order and its countdown are on the display too
    about_deg: float = 95  # any further off the way home, and she is turning about
    about_s: float = 700  # she rather stops, or shaves a domain
    cast_off_s: float = 30  # between leaving and waiting, which sends the deck crew to and fro
    outward_deg: float = 45  # each degree more off the way out is worth a second at the berth
    aside_s: float = 80  # for leaving the way in a zone, where only a side can be named
    fuel: float = 0.02  # for each second at service speed: she should wait, not steam in circles
    nagging_s: float = 20  # for asking a master who steers his own safe way to leave it
    # Search
    varied: float = 240  # plans tried near the best so far, in one slice
    scattered: float = 450  # random plans tried in a wide look
    pressing_s: float = 25  # a gain or a loss this large is acted on in the same slice
    steadfast: float = 0.25  # with no safe plan, a new order must lessen the danger by this share

    @classmethod
    def of(cls, changes: Mapping[str, float]) -> Self:
        if unknown := changes.keys() - {field.name for field in fields(cls)}:
            raise UserError(f"planner.tuning.{min(unknown)}: unknown key")
        if negative := [name for name, value in changes.items() if value < 0]:
            raise UserError(f"planner.tuning.{negative[0]}: must not be negative")
        return cls(**changes)
