"""docsify, set up as its quick start says. It has a hash router, and fetches each page as Markdown."""

from contextlib import contextmanager
from pathlib import Path

from testkit.apps.app import App, article, click, ending, load
from testkit.apps.proxy import static_site

BUILT = Path(__file__).with_name("npm") / "node_modules/docsify/dist"
INDEX = """<!doctype html><html><head><meta charset="utf-8">
<link rel="stylesheet" href="dist/themes/core.min.css">
</head><body><div id="app"></div><script>window.$docsify = {loadSidebar: true}</script>
<script src="dist/docsify.min.js"></script></body></html>"""


@contextmanager
def docsify(directory, titles):
    (directory / "guide").mkdir(parents=True)
    (directory / "dist").symlink_to(BUILT)
    (directory / "index.html").write_text(INDEX)
    (directory / "README.md").write_text(article("home"))
    (directory / "_sidebar.md").write_text(
        "".join(f"- [{title}](guide/{title}.md)\n" for title in (*titles, "broken"))
    )
    for title in titles:
        (directory / f"guide/{title}.md").write_text(article(title))

    def follow(title, words):
        return click("transition", f"a[href='#/guide/{title}']", words, f"/guide/{title}.md")

    waits = [
        load("/", ending("home"), "/README.md"),
        *(follow(title, ending(title)) for title in titles),
        follow("broken", ""),
        load(f"/?again#/guide/{titles[0]}", ending(titles[0]), f"/guide/{titles[0]}.md"),
        load("/", "", "/README.md"),
    ]
    with static_site(directory) as url:
        yield App("docsify", url, waits)
