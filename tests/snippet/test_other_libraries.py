"""Beside libraries that change the browser's own objects."""

import pytest

from testkit.snippet.site import PACKAGE, Reply

FILES = ["rumline.js", "rumline-auto.js"]

# As Prototype.js did up to 1.6, and MooTools up to 1.2.
OLD_PROTOTYPE = """
    const stringify = JSON.stringify;
    Array.prototype.toJSON = function () { return `[${this.map((item) => stringify(item)).join(", ")}]`; };
    String.prototype.toJSON = function () { return `"${this}"`; };
    Number.prototype.toJSON = function () { return String(this); };
    Array.prototype.reduce = function () { return this.length > 1 ? this : this[0]; };
    Array.prototype.entries = Array.prototype.slice;
    Array.from = (list) => Array.prototype.slice.call(list);
"""


@pytest.mark.parametrize("file", FILES)
def test_zone_js_sees_none_of_our_timers_listeners_or_requests(site, file):
    site.replies["/zone.js"] = Reply((PACKAGE / "node_modules/zone.js/bundles/zone.umd.min.js").read_text())
    site.run(
        f"""
        const {{init}} = await import("{site.collector_url}/{file.replace(".js", ".mjs")}");
        const tasks = [];
        const app = Zone.current.fork({{
            name: "app",
            onScheduleTask: (parent, _, zone, task) => {{
                tasks.push(task.source);
                return parent.scheduleTask(zone, task);
            }},
        }});
        app.run(() => {{
            window.rumline = init({{app: "mail", load: "manual"}});
            rumline.load.end(); rumline.start("a").end(); reportOne("b"); rumline.tag("plan", "pro");
            rumline.vital({{id: "v6-1", name: "LCP", value: 1}}); rumline.flush();
            setTimeout(() => {{}});
        }});
        await frames(); await rumline.flush();
        await note("tasks", tasks);
        """,
        head='<script src="/zone.js"></script>',
    )
    assert site.note("tasks") == ["setTimeout"]
    assert site.event("a")["outcome"] == site.event("/")["outcome"] == "ok"


@pytest.mark.parametrize("file", FILES)
def test_old_prototype_js_leaves_a_beacon_as_it_is(site, file):
    site.replies["/api"] = Reply("{}", delay_s=0.2)
    site.run(
        "await firstPaint(); const t = rumline.start('a'); await (await fetch('/api')).text();"
        "t.stage('data'); t.end(); rumline.vital({id: 'v6-1', name: 'LCP', value: 1});",
        before=OLD_PROTOTYPE,
        head=site.tag(file=file, tags="plan=pro", vitals="off"),
    )
    event = site.event("a")
    assert event["stages"]["data"] >= 198
    assert [vital["value"] for vital in site.vitals] == [1]
    assert site.accepted[0]["tags"] == {"plan": "pro"}
    if "auto" in file:
        assert event["attribution"][0]["type"] == "request"
