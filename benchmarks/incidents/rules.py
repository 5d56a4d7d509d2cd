"""Switching off one rule of the detector, to see on a benchmark what it is worth."""

import math

from rumline_aggregator.analysis import shifts
from rumline_aggregator.incidents import detector, history, timing


def _unchanged(_self, shift, *_):
    return shift


# What is set to what.
RULES = {
    "min-duration": (detector, "_MIN_DURATION_MS", 0),
    "search-since-onset": (detector, "_most_like", lambda rough, *_: rough),
    "second-step": (timing, "_SECOND_STEP_Z", math.inf),
    "widening": (shifts._Segments, "_with_all_who_are_hit", _unchanged),
    "narrowing": (shifts._Segments, "_without_the_spared", _unchanged),
    "seasonality": (history.History, "seasonal_effect", lambda *_: 0),
    "bad-days": (history.History, "beyond_a_bad_day", lambda *_: math.inf),
    "great-rise": (detector, "_GREAT_RISE", math.inf),
    "great-long-rise": (detector, "_LONG_MS", math.inf),
    "effect-on-others": (detector, "effect_on_others", lambda *_: 0),
    "outages-are-not-seasonal": (history, "_OUTAGE", math.inf),
}


def add_rule_option(parser):
    parser.add_argument("--without", choices=RULES, help="a rule of the detector to switch off")


def switch_off(rule):
    if rule:
        holder, name, value = RULES[rule]
        getattr(holder, name)  # a rule that was renamed must not pass for one that changes nothing
        setattr(holder, name, value)
