"""docsify, set up as its quick start says. It has a hash router, and fetches each page as Markdown."""

from contextlib import contextmanager
from pathlib import Path

from testkit.apps.proxy import static_site
from testkit.apps.visit import App, article, ending, follow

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
    (directory / "_sidebar.md").write_text("".join(f"- [{title}](guide/{title}.md)\n" for title in titles))
    for title in titles:
        (directory / f"guide/{title}.md").write_text(article(title))

    def visit(page, url):
        page.goto(url)
        for title in titles:
            yield follow(page, f"a[href='#/guide/{title}']", ending(title))

    with static_site(directory) as url:
        yield App("docsify", url, "transition", visit, f"/guide/{titles[-1]}.md")
