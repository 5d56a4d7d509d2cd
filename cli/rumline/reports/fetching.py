"""Gathering a report from the admin API."""

from typing import Any

from rumline_core.admin_client import AdminClient
from rumline_core.errors import InputError, NotMeasuredError, RumlineError
from rumline_core.model.vitals import CORE_VITALS
from rumline_core.text import quoted

Document = dict[str, Any]

_TARGETS = 10
_SLOW_EVENTS = 3


def only_app(client: AdminClient) -> str:
    status = client.get("/api/status")
    if not status["store"]["up"]:
        raise NotMeasuredError(status["store"]["error"])
    apps: list[str] = [app["app"] for app in status["apps"]]
    if len(apps) > 1:
        raise InputError(f"choose an app with --app: {', '.join(map(quoted, apps))}")
    if not apps:
        raise NotMeasuredError(" ".join(["no app has sent events yet.", *_drops(status)]))
    return apps[0]


def read_report(client: AdminClient, question: Document, by: str) -> Document:
    """The answer of /api/summary, with the whole selection as `overall`, and what other routes add to it."""
    question = question | {"app": question["app"] or only_app(client)}
    # A load and a transition of one name have different thresholds and stages.
    by = "name,kind" if by == "name" else by
    report: Document = client.get("/api/summary", **question, by=by)
    question |= {"window": None, "from": report["from"], "to": report["to"]}
    unscored = question | {"t": None}

    def read(title: str, route: str, parameters: Document) -> Document | None:
        """A failure here does not cost the report."""
        try:
            answer: Document = client.get(f"/api/{route}", **parameters)
        except RumlineError as error:
            report["notes"].append(f"{title} could not be read: {error}")
            return None
        report["notes"] += [note for note in answer["notes"] if note not in report["notes"]]
        return answer

    overall = next(iter(client.get("/api/summary", **question)["groups"]), None)
    report |= {"overall": overall, "whole_wait": None, "attribution": None, "slow": None}
    if overall:
        waits = [
            read("The whole wait", "summary", question | {"network": "include", "by": own})
            for own in ("", by)
        ]
        if waits[0] and waits[0]["groups"] and waits[1]:
            report["whole_wait"] = {"overall": waits[0]["groups"][0], "groups": waits[1]["groups"]}
        report["attribution"] = read("Attribution", "attribution", unscored | {"limit": _TARGETS})
    if overall and overall["slow"]:
        report["slow"] = read("Slow events", "slow", unscored | {"limit": _SLOW_EVENTS})

    report |= {"vitals": {}, "vital_groups": [], "vital_attribution": {}}
    if not question.get("kind"):  # vitals have none
        columns = ",".join(column for column in by.split(",") if column != "kind") or "name"
        vitals = read("Web vitals", "vitals", unscored | {"by": columns})
        report |= {"vitals": vitals and vitals["vitals"], "vital_groups": vitals["groups"] if vitals else []}
        report["vital_attribution"] = {
            metric: read(
                f"The attribution of {metric}", "attribution", unscored | {"metric": metric, "limit": 1}
            )
            for metric in CORE_VITALS
            if metric in (report["vitals"] or ())
        }
    if not overall and not report["vitals"]:
        report["notes"] += _why_empty(client.get("/api/status"), question["app"])
    return report


def _why_empty(status: Document, app: str) -> list[str]:
    last_events = {known["app"]: known["last_event"] for known in status["apps"] or ()}
    if app in last_events:
        return [f"The app's latest event was at {last_events[app]}.", *_drops(status)]
    others = f" These have: {', '.join(map(quoted, last_events))}." if last_events else ""
    return [f"No app of this name has sent events.{others}", *_drops(status)]


def _drops(status: Document) -> list[str]:
    return [
        f"{drop['count']:,} dropped as {drop['reason']}: {drop['explanation']}" for drop in status["dropped"]
    ]
