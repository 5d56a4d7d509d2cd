"""The path that a folder of static files was built to be served under."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit


def find_base_path(folder: Path) -> str:
    """From its index.html: the <base> tag, or what stands before the names of its own scripts."""
    try:
        page = (folder / "index.html").read_text("utf-8", "replace")
    except OSError:
        return "/"
    links = _Links()
    links.feed(page)
    for base in links.paths["base"]:
        path = base[: base.rindex("/") + 1]
        return "/" if (folder / path[1:]).is_dir() else path
    for script in links.paths["script"]:
        for end in (at + 1 for at, character in enumerate(script) if character == "/"):
            if (folder / script[end:]).is_file():
                return script[:end]
    return "/"


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paths: dict[str, list[str]] = {"base": [], "script": []}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        address = dict(attrs).get("href" if tag == "base" else "src") or ""
        if tag in self.paths and address.startswith("/") and not address.startswith("//"):
            self.paths[tag].append(urlsplit(address).path)
