"""Reading the page's HTML without a browser, which is many times quicker."""

import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import httpx

_VOID = {"input", "img", "link", "meta", "br"}


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self._builder = ElementTree.TreeBuilder()
        self.feed(html[html.index("<html") :].strip())
        self.root = self._builder.close()

    def handle_starttag(self, tag, attrs):
        self._builder.start(tag, dict(attrs))
        if tag in _VOID:
            self._builder.end(tag)

    def handle_endtag(self, tag):
        self._builder.end(tag)

    def handle_data(self, data):
        self._builder.data(data)

    def all(self, card, path="."):
        """`card` is an element's id, and `path` an XPath within it."""
        return self.root.findall(f".//*[@id='{card}']/{path}")

    def texts(self, card, path="."):
        return [" ".join("".join(element.itertext()).split()) for element in self.all(card, path)]

    def text(self, card):
        return " ".join(self.texts(card))

    def rows(self, card):
        return [
            [" ".join("".join(cell.itertext()).split()) for cell in row]
            for row in self.all(card, "/tbody/tr")
        ]

    def link(self, card, text):
        links = self.all(card, "/a") if card else self.root.iter("a")
        return next(link.get("href") for link in links if text in "".join(link.itertext()))


class Site(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, trust_env=False, timeout=150)

    def view(self, path, status=200, **parameters):
        answer = self.get(path.removeprefix("."), params=parameters or None)
        assert answer.status_code == status, answer.text
        return Markup(answer.text)

    def api(self, route, **parameters):
        return self.get(f"/api/{route}", params=parameters).raise_for_status().json()
