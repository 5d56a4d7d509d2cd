"""boomerang's beacon, by form POST or GET. It holds one page view at most."""

import math
from hashlib import blake2s
from typing import Any

from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.checks import Checks
from rumline_collector.formats.decoding import form_json, form_number, form_tags, is_json, read_form
from rumline_collector.formats.urls import page_path
from rumline_core.model.drops import Drop

Fields = dict[str, str]

# By http.initiator. The others are requests, errors and interactions.
_KINDS = {"": "load", "spa_hard": "load", "spa": "transition", "bfcache": "restore"}
_NAVIGATIONS = {"0": "navigate", "1": "reload", "2": "back-forward"}  # by nt_nav_type
_BUILT_IN_TIMERS = (
    "boomerang",
    "t_domloaded",
    "t_load",
    "t_prerender",
    "t_postrender",
    "t_configfb",
    "t_configjs",
)
_BUILT_IN_TIMER_PREFIX = "boomr_"
_PHASES = {
    "redirect": ("nt_red_st", "nt_red_end"),
    "dns": ("nt_dns_st", "nt_dns_end"),
    "connect": ("nt_con_st", "nt_con_end"),
    "server": ("nt_req_st", "nt_res_st"),
}
# vis.lv and vis.lh count back from the sending, which follows a soft navigation's end by about this much.
_SENDING_DELAY_MS = 1000


def read_boomerang(checks: Checks, query: bytes, body: bytes, _: Headers) -> tuple[Beacon]:
    if is_json(body) or (body.strip() and b"=" not in body):
        raise UnusableError(Drop.MALFORMED, "the body is not a form")
    fields = dict(read_form(body) + read_form(query))
    if not fields.get("app"):
        raise UnusableError(Drop.BAD_APP, "app is missing: send to /beacon/boomerang?app=NAME")
    beacon = checks.beacon(
        fields["app"],
        fields.get("release"),
        fields.get("pid"),
        form_tags(fields.items()),
        fields.get("visitor"),
    )
    kind = _KINDS.get(fields.get("http.initiator", ""))
    aborted = "rt.abld" in fields
    if "early" in fields or ("rt.quit" in fields and not aborted):
        return (beacon,)  # it announces or repeats a page view that has a beacon of its own
    if kind is None:
        beacon.drop(Drop.NOT_A_PAGE_VIEW)
    elif _was_hidden(fields, kind, aborted):
        beacon.drop(Drop.HIDDEN)
    else:
        try:
            beacon.events.append(checks.event(beacon, _event(fields, kind, aborted)))
        except UnusableError as error:
            beacon.drop(error.reason, cause=error.cause)
    return (beacon,)


def _event(fields: Fields, kind: str, aborted: bool) -> dict[str, Any]:
    done_ms = _number(fields, "t_done")
    if done_ms is None:
        raise UnusableError(Drop.BAD_DURATION, "t_done is missing or not a number")
    url = fields.get("u") or fields.get("pgu")
    return {
        "id": _id(fields, kind),
        "kind": kind,
        "name": fields.get("h.pg") or (url and page_path(url)),
        "total": _load_ms(fields, done_ms) if kind == "load" else done_ms,
        "outcome": "aborted" if aborted else "ok",
        "stages": _stages(fields.get("t_other", "")),
        "network": _network(fields) if kind == "load" else None,
        "trace": fields.get("trace"),
        "attribution": form_json(fields.get("attribution")),
        "navigation": _navigation(fields, kind),
    }


def _navigation(fields: Fields, kind: str) -> str | None:
    if kind != "load":
        return "restore" if kind == "restore" else "soft"
    return "prerender" if _number(fields, "nt_act_st") else _NAVIGATIONS.get(fields.get("nt_nav_type", ""))


def _id(fields: Fields, kind: str) -> str | None:
    """A page has one load, however many beacons tell of it."""
    if not fields.get("pid"):
        return None
    parts = (fields["pid"], fields.get("rt.tstart"), None if kind == "load" else fields.get("n"))
    return blake2s(ascii(parts).encode(), digest_size=12).hexdigest()


def _load_ms(fields: Fields, done_ms: float) -> float:
    """t_done runs from the start of the navigation, and a load here from domLoading."""
    start, end = _number(fields, "rt.tstart") or _number(fields, "nt_nav_st"), _number(fields, "rt.end")
    dom_loading, activation = _number(fields, "nt_domloading"), _number(fields, "nt_act_st")
    if activation and end:
        # Nobody waited for a prerendered page that was complete when it was opened.
        return max(0, end - max(activation, dom_loading or 0))
    if start and dom_loading and dom_loading > start:
        return done_ms - (dom_loading - start)
    return done_ms


def _stages(timers: str) -> dict[str, float | str]:
    stages = {}
    for timer in timers.split(","):
        name, _, duration = timer.rpartition("|")
        if name and name not in _BUILT_IN_TIMERS and not name.startswith(_BUILT_IN_TIMER_PREFIX):
            stages[name] = form_number(duration)
    return stages


def _network(fields: Fields) -> dict[str, float]:
    """A time that the browser withholds is absent or 0."""
    activation = _number(fields, "nt_act_st") or 0
    times = {
        phase: (_number(fields, since), _number(fields, until)) for phase, (since, until) in _PHASES.items()
    }
    return {
        phase: end - start for phase, (start, end) in times.items() if start and end and start > activation
    }


def _was_hidden(fields: Fields, kind: str, aborted: bool) -> bool:
    shown_ms_ago, hidden_ms_ago = _number(fields, "vis.lv"), _number(fields, "vis.lh")
    # A closing tab is hidden just before it says that its load was aborted.
    closing = aborted and hidden_ms_ago is not None and hidden_ms_ago <= _SENDING_DELAY_MS
    if fields.get("vis.st") in ("hidden", "prerender") and not closing:
        return True
    if shown_ms_ago is None or kind == "restore":
        return False
    if kind == "load":
        return not _number(fields, "nt_act_st")
    return shown_ms_ago < (_number(fields, "t_done") or 0) + _SENDING_DELAY_MS


def _number(fields: Fields, key: str) -> float | None:
    value = form_number(fields.get(key, ""))
    return value if isinstance(value, float) and math.isfinite(value) else None
