"""Gathering a report from the admin API."""

from typing import Any

from rumline_core.admin_client import AdminClient
from rumline_core.errors import InputError, NotMeasuredError, RumlineError
from rumline_core.text import quoted

Document = dict[str, Any]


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
    """The answer of /api/summary, with the whole selection as `overall` and the slow events' causes."""
    question = question | {"app": question["app"] or only_app(client)}
    # A load and a transition of one name have different thresholds and stages.
    report: Document = client.get("/api/summary", **question, by="name,kind" if by == "name" else by)
    question |= {"window": None, "from": report["from"], "to": report["to"]}
    overall = client.get("/api/summary", **question)["groups"]
    report["overall"] = overall[0] if overall else None
    report["slow"] = None
    if overall and overall[0]["slow"]:
        slow = client.get("/api/slow", **question | {"t": None}, limit=1)
        report["slow"] = {field: slow[field] for field in ("slow_ms", "count", "examined", "causes")}
    vitals = _read_vitals(client, question, by)
    report |= vitals | {"notes": report["notes"] + vitals["notes"]}
    if not overall and not report["vitals"]:
        report["notes"] += _why_empty(client.get("/api/status"), question["app"])
    return report


def _read_vitals(client: AdminClient, question: Document, by: str) -> Document:
    """`vitals` as /api/vitals has them, and its groups. A failure here does not cost the report."""
    report: Document = {"vitals": {}, "vital_groups": [], "notes": []}
    if question.get("kind"):  # vitals have none
        return report
    columns = ",".join(column for column in by.split(",") if column != "kind") or "name"
    try:
        found = client.get("/api/vitals", **question | {"t": None}, by=columns)
    except RumlineError as error:
        return report | {"vitals": None, "notes": [f"Web vitals could not be read: {error}"]}
    return {"vitals": found["vitals"], "vital_groups": found["groups"], "notes": found["notes"]}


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
