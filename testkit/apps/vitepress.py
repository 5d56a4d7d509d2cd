"""VitePress. Its pages come from the server, and its router imports the next one as a module."""

import json
import subprocess
from contextlib import contextmanager

from testkit.apps.app import App, article, click, ending, load
from testkit.apps.proxy import static_site


@contextmanager
def vitepress(installed, directory, titles):
    (directory / ".vitepress").mkdir(parents=True)
    (directory / "node_modules").symlink_to(installed / "node_modules")
    sidebar = [{"text": title, "link": f"/{title}"} for title in titles]
    (directory / ".vitepress/config.mjs").write_text(
        f"export default {json.dumps({'themeConfig': {'sidebar': sidebar}})}"
    )
    for title in ("index", *titles):
        (directory / f"{title}.md").write_text(article(title))
    subprocess.run(["node_modules/.bin/vitepress", "build"], cwd=directory, check=True, capture_output=True)

    def follow(title, words):
        return click("transition", f"aside a[href='/{title}.html']", words, f"/assets/{title}\\.")

    waits = [
        load("/", ending("index"), r"/assets/style\."),
        *(follow(title, ending(title)) for title in titles[:-1]),
        follow(titles[-1], ""),
        load(f"/{titles[0]}.html", ending(titles[0]), r"/assets/style\."),
    ]
    with static_site(directory / ".vitepress/dist") as url:
        yield App("vitepress", url, waits)
