"""A page with a hand-written router, which drives itself."""

from testkit.snippet.site import Reply

ROUTER = """
    silent = true; // the driver's own request is no part of the page
    const main = document.querySelector("main"), link = document.querySelector("a");
    const go = (path) => history.pushState(null, "", path);
    // Draws, and gives the bounds of the time from the click to the end of that frame.
    let clicked;
    const draw = async (text) => {
        main.textContent = text;
        const drawn = clock();
        await frames();
        return [drawn - clicked, clock() - clicked];
    };
    const click = (target, handler) => new Promise((resolve) => {
        target.onclick = (event) => {
            event.preventDefault(); clicked = event.timeStamp; resolve(handler());
        };
        target.click();
    });
    const rest = () => frames(4);
    const xhr = (url) => new Promise((onloadend) => {
        const request = Object.assign(new XMLHttpRequest(), {onloadend});
        request.open("GET", url); request.send();
    });
    // The user's next action spares the test the add-on's wait for more content.
    const moveOn = async () => { await rest(); dispatchEvent(new KeyboardEvent("keydown")); };
    await frames();
"""
BODY = '<a href="/message/7?token=secret"><b>Open</b></a><main>Inbox</main>'


def add_on(site, attributes="", query=""):
    return f'<script src="{site.collector_url}/rumline-spa.js{query}" {attributes}></script>'


def run(site, script, *, head=None, **page):
    site.replies["/slow"] = Reply("{}", delay_s=0.2, headers={"Server-Timing": "db;dur=120, miss"})
    site.replies["/quick"] = Reply("{}", delay_s=0.03, body_delay_s=0.02)
    site.replies["/poll"] = Reply("{}", delay_s=25)
    site.replies["/broken"] = Reply("{}", status=503, headers={"Cache-Control": "no-store"})
    head = site.tag(load="off") + add_on(site) if head is None else head
    script = f"{ROUTER} const result = await (async () => {{ {script} }})(); await moveOn(); return result;"
    return site.run(script, head=head, body=BODY, **page)


def assert_total(event, bounds, outcome="ok"):
    assert event["outcome"] == outcome
    assert bounds[0] - 3 <= event["total"] <= bounds[1] + 3


def outcomes(site):
    return [(event["name"], event["outcome"]) for event in site.events]
