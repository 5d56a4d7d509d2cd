"""The parts of a URL that may be stored."""

import re

ORIGIN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*")

_CREDENTIALS = re.compile(r"(?:(?<=^//)|(?<=://))[^/?#\s]*@")
# From a URL, all from "?" or "#" goes. Other text, such as "C# editor", is cut only at a key=value.
_URL_SECRETS = re.compile(r"[?#].*|;jsessionid=[^/?#]*", re.IGNORECASE | re.DOTALL)
_PARAMETER = re.compile(r"[?#][^\s?#=]*=")


def without_secrets(text: str) -> str:
    """Leave out a URL's query string, fragment, session id and credentials."""
    if text.startswith("/") or "://" in text:
        return _CREDENTIALS.sub("", _URL_SECRETS.sub("", text))
    return text[: tail.start()] if (tail := _PARAMETER.search(text)) else text


def split_url(url: str) -> tuple[str, str]:
    """The origin, which a path lacks, and the path with its fragment, which may be a hash router's path."""
    address, mark, fragment = url.partition("#")
    address = without_secrets(address)
    origin = match[0] if (match := ORIGIN.match(address)) else ""
    return origin, address[len(origin) :] + mark + fragment


def page_path(page: str) -> str:
    """The path of a URL. Other text is a name already."""
    if not ORIGIN.match(page):
        return page
    return "/" + split_url(page)[1].removeprefix("/")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
