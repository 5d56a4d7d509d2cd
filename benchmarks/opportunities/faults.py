"""Planted faults, each with the fix whose gain is to be predicted."""

from dataclasses import dataclass

from testkit.apps.app import SENTENCE, ending

WORDS = ending("the survey")
_PAGE = """<!doctype html><html><head><link rel="icon" href="data:,">{head}</head>
<body><header>Surveys</header><main id="out">{body}</main><script>
const other = `//localhost:${{location.port}}`;
const get = (url) => fetch(url).then((answer) => answer.text());
const draw = () => (out.innerHTML = `{content}`);
{script}
</script></body></html>"""
_CONTENT = f"<h1>The survey</h1>{f'<p>{SENTENCE * 4}</p>' * 3}<p>{WORDS}</p>"
_SPINNER = '<progress></progress><button id="go">Open</button>'
# The pages' files. The last one keeps the main thread for 1.2 s.
FILES = {
    **dict.fromkeys(("a.txt", "b.txt", "c.txt"), "data"),
    **dict.fromkeys(("a.js", "b.js", "a.css"), ""),
    "heavy.js": "for (const end = performance.now() + 1200; performance.now() < end; );",
}


@dataclass(frozen=True)
class Planted:
    name: str
    delays_s: dict[str, float]  # by a part of the path
    fixed: str  # the one of those that the fix changes
    speedup: float = 0.5
    page: str = ""  # of a fault on a page of our own
    kind: str = "load"
    app: str = ""  # or a real app, and the place of one of its loads
    wait: int = 0
    by_host: bool = False  # the fix takes away a third party's script, with its download and its run


def _served(head: str) -> str:
    return _PAGE.format(head=head, body=_CONTENT, content="", script="")


def _fetched(script: str, head: str = "") -> str:
    return _PAGE.format(head=head, body=_SPINNER, content=_CONTENT, script=f"({script}).then(draw);")


def _clicked(script: str, path: str = "") -> str:
    route = f'history.pushState(null, "", "{path}");' if path else ""
    handler = f"go.onclick = () => {{ {route} ({script}).then(draw); }};"
    return _PAGE.format(
        head="", body='<h1>Surveys</h1><button id="go">Open</button>', content=_CONTENT, script=handler
    )


def _written(url: str) -> str:
    tag = f'<script src="//localhost:${{location.port}}/{url}"><\\/script>'
    return f"<script>document.write(`{tag}`)</script>"


BOTH = 'Promise.all([get("/a.txt"), get("/b.txt")])'
CHAIN = 'get("/a.txt").then(() => get("/b.txt"))'
CHAIN_AND_ONE = f'Promise.all([{CHAIN}, get("/c.txt")])'
SCRIPTS = '<script src="/a.js"></script><script src="/b.js"></script>'

PLANTED = [
    Planted("one request", {"a.txt": 2.4}, "a.txt", page=_fetched('get("/a.txt")')),
    Planted("beside one nearly as slow", {"a.txt": 2.2, "b.txt": 1.9}, "a.txt", 1, _fetched(BOTH)),
    Planted("beside a quick one", {"a.txt": 2.4, "b.txt": 0.4}, "a.txt", page=_fetched(BOTH)),
    Planted("the quicker of two", {"a.txt": 2.2, "b.txt": 1.5}, "b.txt", 1, _fetched(BOTH)),
    Planted("first of a chain", {"a.txt": 1.6, "b.txt": 0.8}, "a.txt", page=_fetched(CHAIN)),
    Planted("last of a chain", {"a.txt": 0.8, "b.txt": 1.6}, "b.txt", 1, _fetched(CHAIN)),
    Planted(
        "a chain beside one",
        {"a.txt": 1.4, "b.txt": 1, "c.txt": 1.8},
        "a.txt",
        1,
        _fetched(CHAIN_AND_ONE),
    ),
    Planted("a blocking script", {"a.js": 2.4}, "a.js", page=_served('<script src="/a.js"></script>')),
    Planted("two blocking scripts", {"a.js": 2.3, "b.js": 1.6}, "a.js", 1, _served(SCRIPTS)),
    Planted("a style sheet", {"a.css": 2.4}, "a.css", page=_served('<link rel="stylesheet" href="/a.css">')),
    Planted(
        "a script, then a request",
        {"a.js": 1.4, "b.txt": 1},
        "a.js",
        page=_fetched('get("/b.txt")', '<script src="/a.js"></script>'),
    ),
    Planted("a third party's script", {"a.js": 2.2}, "a.js", 1, _served(_written("a.js"))),
    Planted(
        "a third party that computes",
        {"heavy.js": 0.8},
        "heavy.js",
        1,
        _served(_written("heavy.js")),
        by_host=True,
    ),
    Planted(
        "a third party beside our own",
        {"a.txt": 2.3, "b.txt": 1.2},
        "a.txt",
        1,
        _fetched('Promise.all([get(other + "/a.txt"), get("/b.txt")])'),
    ),
    Planted(
        "a route change's two",
        {"a.txt": 1.1, "b.txt": 0.8},
        "a.txt",
        1,
        _clicked(BOTH, "/next"),
        "transition",
    ),
    Planted(
        "an interaction's chain",
        {"a.txt": 0.6, "b.txt": 0.2},
        "a.txt",
        0.5,
        _clicked(CHAIN),
        "interaction",
    ),
    Planted("Mailpit's inbox", {"/api/v1/messages": 2}, "/api/v1/messages", app="mailpit"),
    Planted(
        "docsify's page beside its sidebar",
        {"/README.md": 2.2, "/_sidebar.md": 1.2},
        "/README.md",
        1,
        app="docsify",
    ),
    Planted(
        "Verdaccio's two requests",
        {"/data/package/readme/": 2, "/data/sidebar/": 1.4},
        "/data/package/readme/",
        1,
        app="verdaccio",
        wait=4,
    ),
    Planted("VitePress's styles", {"/assets/style.": 2.4}, "/assets/style.", app="vitepress"),
    Planted(
        "Django's styles beside a script",
        {"/css/changelists.css": 2.4, "/js/actions.js": 1.5},
        "/css/changelists.css",
        1,
        app="django",
        wait=1,
    ),
]
