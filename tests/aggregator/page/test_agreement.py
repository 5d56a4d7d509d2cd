"""Over random traffic, the page, the report and the API give the same figures and causes."""

import random
import re

import pytest

from rumline_core.clock import HOUR_MS
from rumline_core.model.events import Target
from testkit.in_process import rumline  # noqa: F401
from testkit.store import event, put, record
from tests.aggregator.page.browsing import NOW_MS, vitals

pytestmark = pytest.mark.slow


def random_event(dice):
    stages = {stage: int(dice.lognormvariate(5.5, 1.1)) for stage in ("request", "render")}
    kind = dice.choice(["load", "transition", "interaction"])
    host, request_ms = dice.choice(["shop.example", "ads.example.net"]), stages["request"]
    target = Target(
        "request",
        f"{host}/{dice.randrange(3)}",
        request_ms,
        "request",
        "ads" in host,
        dice.randint(0, request_ms),
    )
    return event(
        sum(stages.values()) + dice.randrange(20),
        f"/page-{int(dice.expovariate(0.7))}",
        kind=kind,
        outcome=dice.choice(["ok"] * 12 + ["error", "timeout", "aborted"]),
        network={"server": int(dice.lognormvariate(6, 1.3))} if kind == "load" else None,
        attribution=[target] * dice.randrange(3),
        **stages | ({"server-db": request_ms // 2} if dice.random() < 0.3 else {}),
    )


def random_traffic(dice, app):
    for number in range(dice.randint(150, 400)):
        events = [random_event(dice) for _ in range(dice.randint(1, 8))]
        device, time_ms = dice.choice(["mobile", "desktop"]), NOW_MS - dice.randrange(9 * HOUR_MS)
        yield record(events, time_ms, app=app, device=device, visitor=str(number))
        button = [Target("element", f"#button-{dice.randrange(3)}")]
        yield vitals(app, events[0].name, 1, device, button, INP=int(dice.lognormvariate(5.2, 0.8)))


def milliseconds(value):
    return "–" if value is None else f"{value:,.0f} ms"


@pytest.mark.parametrize("seed", range(3))
def test_they_agree(store, site, url, app, rumline, monkeypatch, seed):  # noqa: F811
    dice = random.Random(seed)
    put(store, *random_traffic(dice, app))
    filters = dice.choice([{}, {"device": "mobile"}, {"name": "/page-0"}])
    asked = {"app": app, "window": dice.choice(["6h", "24h"]), **filters}
    monkeypatch.setenv("COLUMNS", "300")
    printed = rumline("report", "--url", url, *(f"--{name}={value}" for name, value in asked.items())).out
    report = " ".join(printed.split())
    overview, slow_view, fix_view = (site.view(path, **asked) for path in ("/", "/slow", "/attribution"))

    groups = site.api("summary", by="name,kind", **asked)["groups"]
    rows, places = overview.rows("names"), []
    assert len(rows) == len(groups) > 1
    for name, score, count, _, *percentiles in rows:
        name, kind, *_ = [*re.sub(r" \S+ time$", "", name).split(), "transition"]
        [group] = (group for group in groups if group["key"] == {"name": name, "kind": kind})
        assert count == f"{group['count']:,}"
        assert percentiles == [
            milliseconds(group["percentiles_ms"][rank]) for rank in ("50", "75", "95", "99")
        ]
        if group["count"]:
            assert float(score[:4]) == pytest.approx(group["apdex"]["score"], abs=0.0051)
        label = name if kind == "transition" else f"{name} ({kind})"
        figures = " ".join(figure.removesuffix(" ms") for figure in percentiles)
        line = re.search(rf"{re.escape(f'{label} {score}')} [^/]*? {count} \d+ {figures}", report)
        assert line, (label, score, figures)
        places.append(line.start())
    assert places == sorted(places) or "slower" in overview.text("names")

    slow = site.api("slow", limit=25, **asked)
    assert f"{slow['count']:,} events took over" in slow_view.text("causes")
    assert (
        f"Slow events{slow['count']:,}over" in overview.text("headline"),
        f"ms: {slow['count']:,}." in report,
    ) == (True, True)
    causes = [[cause["name"], cause["stage"], str(cause["count"])] for cause in slow["causes"]]
    assert [[row[0], row[1].split()[0], row[2]] for row in slow_view.rows("causes")] == causes
    assert all(f"{count} {name}: {stage}" in report for name, stage, count in causes[:5])
    for listed, row in zip(slow["events"], slow_view.rows("events"), strict=True):
        assert (
            row[3].replace(" network", "").startswith(f"{listed['cause']} {milliseconds(listed['cause_ms'])}")
        )
    for listed in slow["events"][-3:]:
        assert site.api("event", app=app, id=listed["id"], time=listed["time"]) == listed

    gains = site.api("opportunities", group="mixed", **asked)
    assert gains["apdex"] == site.api("summary", **asked)["groups"][0]["apdex"]["score"]
    assert gains["opportunities"][0]["text"] in overview.text("first-fix")
    for found in gains["opportunities"][:3]:
        assert (found["text"] in fix_view.text("opportunities"), found["text"] in report) == (True, True)
    targets = site.api("attribution", group="mixed", **asked)["targets"]
    assert [(row[0].split()[0], row[2]) for row in fix_view.rows("targets")] == [
        (target["target"], f"{target['count']:,}") for target in targets
    ]
    assert all(f"request {target['count']:,} {target['mean_ms']:,.0f} " in report for target in targets)
    named = {found["target"]: found["events"] for found in gains["opportunities"]}
    assert named == {target["target"]: target["count"] for target in targets}
    first = site.api("vitals/opportunities", **asked)["opportunities"][0]
    for shown in (fix_view.text("fixes"), report):
        assert (first["text"] in shown, first["targets"][0]["target"] in shown) == (True, True)
