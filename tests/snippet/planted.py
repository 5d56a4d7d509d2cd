"""Pages with one planted fault each, among things that are quick or that nobody waits for."""

from dataclasses import dataclass

from testkit.snippet.browsers import INSECURE_HOST
from testkit.snippet.site import STATIC, Reply

PLANTED_MS = 500
NO_SCRIPT_TIMING = ("firefox", "webkit")
AUTO = "rumline-auto.js"
CSS = {"Content-Type": "text/css"}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><circle r="300"/></svg>'
IMAGE = {"Content-Type": "image/svg+xml"}

# What the pages' scripts share. A file with "decoy" in its name is one that nobody waits for.
APP = f"""
    const PLANTED_MS = {PLANTED_MS};
    silent = true; // the driver's own request is no part of the page
    const elsewhere = (path) =>
        `//${{isWebKit ? "localhost" : "{INSECURE_HOST}"}}:${{location.port}}${{path}}`;
    const get = async (path) => (await fetch(path)).text();
    const xhr = (path) => new Promise((onload) => {{
        const request = Object.assign(new XMLHttpRequest(), {{onload}});
        request.open("GET", path);
        request.send();
    }});
    const insert = (tag, src) => new Promise((onload) =>
        document.body.append(Object.assign(document.createElement(tag), {{src, onload}})));
    const draw = () => document.body.insertAdjacentHTML("beforeend", `<p>${{"Message ".repeat(300)}}</p>`);
    // The user's next input spares the test the wait for more content.
    const painted = async () => {{
        await firstPaint(); await frames(); await sleep(150);
        dispatchEvent(new KeyboardEvent("keydown"));
    }};
    const longFrameReported = async () => {{
        const isLong = (frame) => frame.duration >= PLANTED_MS;
        while (!performance.getEntriesByType("long-animation-frame").some(isLong)) await sleep(20);
        await frames();
    }};
    const inSlices = async (ms) => {{
        const channel = new MessageChannel();
        for (const until = clock() + ms; clock() < until; block(4)) {{
            await new Promise((resolve) => {{
                channel.port1.onmessage = resolve;
                channel.port2.postMessage(0);
            }});
        }}
    }};
"""


def _files():
    slow_s = PLANTED_MS / 1000
    return {
        "/slow.css": Reply("h1 { color: red }", headers=CSS, delay_s=slow_s),
        "/imports.css": Reply('@import "/slow.css";', headers=CSS),
        "/fast.css": Reply("h1 { margin: 0 }", headers=CSS),
        "/decoy.css": Reply("h1 { margin: 0 }", headers=CSS, delay_s=slow_s / 2),
        "/slow.js": Reply("", delay_s=slow_s),
        "/draws.js": Reply("draw();", delay_s=slow_s),
        "/heavy.js": Reply("block(PLANTED_MS);"),
        "/handlers.js": Reply("function work(then) { return () => { block(PLANTED_MS); then?.(); }; }"),
        "/renders.js": Reply(
            "async function render() { await (await fetch('/api/fast')).json(); block(PLANTED_MS); }"
        ),
        "/decoy.js": Reply("", delay_s=slow_s / 2),
        "/slow.svg": Reply(SVG, headers=IMAGE, delay_s=slow_s),
        "/decoy.svg": Reply(SVG, headers=IMAGE, delay_s=slow_s / 5),
        "/api/slow": Reply("{}", delay_s=slow_s),
        "/api/slow-body": Reply("{}", body_delay_s=slow_s),
        "/api/fast": Reply("{}", delay_s=0.02),
        "/api/decoy-early": Reply("{}", delay_s=slow_s / 2),
        "/api/decoy-late": Reply("{}", delay_s=slow_s * 6),
    }


def play(site, script, head="", body="<h1>Inbox</h1>", load="auto", **reply):
    """The event named /page. Our scripts are inline: on a busy machine, any file can be the slowest."""
    options = f'data-app="mail" data-name="/page" data-load="{load}" data-vitals="off"'
    site.replies["/"] = Reply(
        f"<!doctype html><script>{site.replies['/driver.js'].body}{APP}</script>"
        f"<script {options}>{(STATIC / AUTO).read_text()}</script>"
        f"{head}<body>{body}<script>drive(async () => {{ {script} }})</script>",
        **reply,
    )
    site.open()
    return site.event("/page")


@dataclass(frozen=True)
class Fault:
    during: str  # "load", "manual load", "transition" or "route"
    target: str  # its type and path
    stage: str | None
    script: str = ""
    head: str = ""
    body: str = "<h1>Inbox</h1>"
    third_party: bool = False
    unseen_in: tuple = ()  # the browsers that lack an API for it

    def play(self, site):
        """The event that has the fault."""
        site.replies |= _files()
        script = {
            "load": "{}; await painted();",
            "manual load": "{}; rumline.load.end();",
            "transition": "await firstPaint(); const t = rumline.start('/page'); {}; t.end();",
            # Leaving spares the wait for the page to be quiet.
            "route": "await firstPaint(); history.pushState(null, '', '/page'); {}; draw(); await frames(3);"
            + "await longFrameReported();" * (site.browser.name == "chromium" and "script /" in self.target)
            + "dispatchEvent(new Event('pagehide'));",
        }[self.during].format(self.script)
        load = {"load": "auto", "manual load": "manual"}.get(self.during, "off")
        # Only Chromium and Firefox can be told of a host name.
        other_host = "localhost" if site.browser.name == "webkit" else INSECURE_HOST
        head = self.head.replace("ELSEWHERE", site.url.replace("127.0.0.1", other_host))
        return play(site, script, head, self.body, load=load)


def _style(path, more=""):
    return f'<link rel="stylesheet" href="{path}" {more}>'


def _script(path, more=""):
    return f'<script src="{path}" {more}></script>'


FAULTS = {
    "a blocking style sheet": Fault(
        "load", "resource /slow.css", "styles", head=_style("/fast.css") + _style("/slow.css")
    ),
    "an imported style sheet": Fault("load", "resource /slow.css", "styles", head=_style("/imports.css")),
    "a blocking script beside files that do not block": Fault(
        "load",
        "resource /slow.js",
        "scripts",
        head=_script("/decoy.js", "async") + _style("/decoy.css", 'media="print"') + _script("/slow.js"),
        # An image in view would be content, which the load does wait for.
        body='<h1>Inbox</h1><img src="/decoy.svg" style="position: absolute; top: 200vh">',
    ),
    "a third party's blocking script": Fault(
        "load", "resource /slow.js", "scripts", head=_script("ELSEWHERE/slow.js"), third_party=True
    ),
    "a script that runs for long": Fault(
        "load",
        "script /heavy.js",
        "execution",
        head=_script("/decoy.js", "async") + _script("/heavy.js"),
        unseen_in=NO_SCRIPT_TIMING,
    ),
    "the module that draws the page": Fault(
        "load", "resource /draws.js", "scripts", head=_script("/draws.js", 'type="module"'), body=""
    ),
    "the data for the first paint": Fault(
        "load",
        "request /api/slow",
        "request",
        "get('/api/decoy-early'); get('/api/decoy-late'); await get('/api/slow'); draw()",
        body="",
    ),
    "an image that is all the content": Fault(
        "load", "resource /slow.svg", "resources", body='<img src="/slow.svg">'
    ),
    "the data for a manual load": Fault(
        "manual load", "request /api/slow", "request", "get('/api/decoy-late'); await get('/api/slow')"
    ),
    "a load with the app's own stages": Fault(
        "manual load",
        "request /api/slow",
        "data",
        "rumline.load.stage('code'); await xhr('/api/slow'); rumline.load.stage('data'); await sleep(100)",
    ),
    "a slow request among fast ones": Fault(
        "transition",
        "request /api/slow",
        "data",
        "await Promise.all(['fast?1', 'slow', 'fast?2'].map((name) => get('/api/' + name))); t.stage('data')",
    ),
    "the head of a chain": Fault(
        "transition",
        "request /api/slow",
        None,
        "await get('/api/slow'); await xhr('/api/fast?1'); await get('/api/fast?2')",
    ),
    "a slower request that nobody waits for": Fault(
        "transition", "request /api/slow", None, "get('/api/decoy-late'); await get('/api/slow')"
    ),
    "a slow body": Fault("transition", "request /api/slow-body", None, "await get('/api/slow-body')"),
    "a third party's answer": Fault(
        "transition", "request /api/slow", None, "await get(elsewhere('/api/slow'))", third_party=True
    ),
    "a request before rendering in slices": Fault(
        "transition",
        "request /api/slow",
        None,
        "await get('/api/slow'); await inSlices(120)",
    ),
    "a request beside a poll": Fault(
        "transition",
        "request /api/slow",
        None,
        "setInterval(get, 40, '/api/fast'); await get('/api/slow')",
    ),
    "a long handler while a request arrives": Fault(
        "transition",
        "script /handlers.js",
        "work",
        "get('/api/decoy-early'); await new Promise((done) => setTimeout(work(done))); t.stage('work')",
        head=_script("/handlers.js"),
        unseen_in=NO_SCRIPT_TIMING,
    ),
    "long rendering after a fast answer": Fault(
        "transition",
        "script /renders.js",
        None,
        "await render()",
        head=_script("/renders.js"),
        unseen_in=NO_SCRIPT_TIMING,
    ),
    "code that is loaded on demand": Fault(
        "transition", "resource /slow.js", "code", "await import('/slow.js'); t.stage('code')"
    ),
    "an image that the app waits for": Fault(
        "transition",
        "resource /slow.svg",
        None,
        "insert('img', '/decoy.svg'); await insert('img', '/slow.svg')",
    ),
    "a route's request": Fault(
        "route",
        "request /api/slow",
        "request",
        "get('/api/decoy-late'); await Promise.all([get('/api/fast'), get('/api/slow')])",
    ),
    "a route's code": Fault(
        "route", "resource /slow.js", "request", "await import('/slow.js'); await get('/api/fast')"
    ),
    "a route's rendering": Fault(
        "route",
        "script /renders.js",
        "render",
        "await render()",
        head=_script("/renders.js"),
        unseen_in=NO_SCRIPT_TIMING,
    ),
}
