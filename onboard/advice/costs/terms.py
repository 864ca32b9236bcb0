"""Every cost, in one list. A plan's safety, its reason and the Why tab all follow from it."""

from onboard.advice.costs import berth, bow, duties, orders, separation, track, water
from onboard.advice.rules import rule09, rule10

TERMS = (
    separation.ENTRY,
    water.AGROUND,
    separation.CLOSENESS,
    separation.EXPOSURE,
    bow.BOW,
    water.SHOAL,
    duties.BREACHES,
    duties.NOT_STANDING_ON,
    duties.UNSEEN,
    rule09.WRONG_HALF,
    rule09.IMPEDING,
    rule10.OBLIQUE,
    berth.ARRIVING,
    berth.LEAVING,
    berth.ASIDE,
    orders.ORDERS,
    orders.CHANGE_OF_MIND,
    orders.CHANGED_SIDE,
    orders.ABOUT,
    orders.NAGGING,
    track.OFF_TRACK,
    track.TIME,
)
