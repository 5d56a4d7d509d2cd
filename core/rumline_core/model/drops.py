"""The reasons for which a beacon, or a part of one, is not counted."""

from enum import StrEnum


class Drop(StrEnum):
    """Why something was not counted."""

    MALFORMED = "malformed"
    UNSUPPORTED_VERSION = "unsupported_version"
    TOO_LARGE = "too_large"
    SLOW_BODY = "slow_body"
    TOO_MANY_EVENTS = "too_many_events"
    BAD_APP = "bad_app"
    BAD_RELEASE = "bad_release"
    BAD_NAME = "bad_name"
    BAD_ID = "bad_id"
    BAD_KIND = "bad_kind"
    BAD_OUTCOME = "bad_outcome"
    BAD_DURATION = "bad_duration"
    BAD_AGE = "bad_age"
    BAD_STAGE = "bad_stage"
    BAD_NETWORK_PHASE = "bad_network_phase"
    BAD_VISIT = "bad_visit"
    BAD_TAG = "bad_tag"
    BAD_TRACE = "bad_trace"
    BAD_ATTRIBUTION = "bad_attribution"
    BAD_METRIC = "bad_metric"
    BAD_VALUE = "bad_value"
    NOT_A_PAGE_VIEW = "not_a_page_view"
    IGNORED = "ignored"
    INCOMPLETE = "incomplete"
    APP_NOT_ALLOWED = "app_not_allowed"
    ORIGIN_NOT_ALLOWED = "origin_not_allowed"
    TOO_MANY_APPS = "too_many_apps"
    BOT = "bot"
    RATE_LIMITED = "rate_limited"
    SPOOL_FULL = "spool_full"
    HIDDEN = "hidden"
    CLOCK = "clock"
    OVERFLOW = "overflow"
    UNMEASURED = "unmeasured"
    DIALOG = "dialog"
    NO_PAINT = "no_paint"
    DAMAGED = "damaged"
    EXPIRED = "expired"


DROP_EXPLANATIONS = {
    Drop.MALFORMED: "The body or an event in it could not be read.",
    Drop.UNSUPPORTED_VERSION: "The beacon's version is one this collector does not know.",
    Drop.TOO_LARGE: "The request was over the size limit.",
    Drop.SLOW_BODY: "The body did not arrive in time, or the sender left.",
    Drop.TOO_MANY_EVENTS: "Events beyond the limit for one beacon.",
    Drop.BAD_APP: "The app was missing, too long or not text.",
    Drop.BAD_RELEASE: "The release was too long or not text.",
    Drop.BAD_NAME: "The name was missing, too long or not text.",
    Drop.BAD_ID: "The id was too long or not text.",
    Drop.BAD_KIND: "The kind was not one of the known ones.",
    Drop.BAD_OUTCOME: "The outcome was not one of the known ones.",
    Drop.BAD_DURATION: "The total was missing, negative, too long or not a number.",
    Drop.BAD_AGE: "The age was negative, too great or not a number.",
    Drop.BAD_STAGE: "A stage had a bad name or duration, or there were too many.",
    Drop.BAD_NETWORK_PHASE: "A network phase was unusable. Its event was kept without it.",
    Drop.BAD_VISIT: "A visit's or visitor's id was too long or not text. Its events were kept without it.",
    Drop.BAD_TAG: "A tag was unusable, not listed or over a limit. Its events were kept without it.",
    Drop.BAD_TRACE: "A trace id was not a W3C one. Its event was kept without it.",
    Drop.BAD_ATTRIBUTION: "An attribution entry was unusable or over a limit. Its event was kept without it.",
    Drop.BAD_METRIC: "A vital was not one of LCP, INP, CLS, FCP and TTFB.",
    Drop.BAD_VALUE: "A vital's value was missing, negative, too great or not a number.",
    Drop.NOT_A_PAGE_VIEW: "A boomerang beacon told of a request, an error or an interaction.",
    Drop.IGNORED: (
        "An item from Faro or OpenTelemetry was no load, transition or vital, "
        "or a TTFB came from a page view that fetched no document."
    ),
    Drop.INCOMPLETE: "A load or transition from Faro or OpenTelemetry lacked a part, or had too many.",
    Drop.APP_NOT_ALLOWED: "The app is not among the configured apps.",
    Drop.ORIGIN_NOT_ALLOWED: "The page's origin is not among the app's origins.",
    Drop.TOO_MANY_APPS: "No apps are configured, and apps with more senders hold all the places.",
    Drop.BOT: "A crawler or headless browser sent it. The setting keep_bots keeps these.",
    Drop.RATE_LIMITED: (
        "One address sent too many requests. If it is a proxy, list it in trusted_proxies. "
        "The snippet tries again."
    ),
    Drop.SPOOL_FULL: "The spool, its disk or its share for the SDKs was full. Senders try again.",
    Drop.HIDDEN: "The tab was hidden during the measurement.",
    Drop.CLOCK: "The browser's clock jumped during the measurement.",
    Drop.OVERFLOW: "The snippet's queue was full, or it ran out of retries.",
    Drop.UNMEASURED: "The snippet saw a wait, but could not tell when its content was drawn.",
    Drop.DIALOG: "An alert, confirm or prompt dialog was open during the measurement.",
    Drop.NO_PAINT: "The page loaded, but the browser reported no paint that could end the measurement.",
    Drop.DAMAGED: "A spool record failed its checksum. Its segment is kept in spool/rejected.",
    Drop.EXPIRED: "It left the spool after its day's raw events had passed retention.",
}
