"""The parts of a URL that may be stored."""

import re

from rumline_core import routes

ORIGIN = routes.ORIGIN

_HOST = re.compile(r"https?://(?:[^/?#@]*@)?([^/?#:]+)", re.IGNORECASE)
_SECOND_LEVELS = ("ac", "co", "com", "edu", "gov", "ne", "net", "or", "org")
_CREDENTIALS = re.compile(r"(?:(?<=^//)|(?<=://))[^/?#\s]*@")
# From a URL, all from "?" or "#" goes. Other text, such as "C# editor", is cut only at a key=value.
_URL_SECRETS = re.compile(r"[?#].*|;jsessionid=[^/?#]*", re.IGNORECASE | re.DOTALL)
_OPERATION = re.compile(r"(?<![/.-]):[A-Za-z_]\w{0,63}\Z|(?<=/):(?!id\Z)[A-Z]\w{0,63}\Z", re.ASCII)
_DIGITS = re.compile(r"\d.*\d.*\d.*\d")  # so many are an id, as in /urn:ab12cd34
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


def request_path(path: str, patterns: routes.Routes) -> str:
    """Templated. The name of a GraphQL operation follows the path after a colon, and is left as it is."""
    path = without_secrets(path)
    operation = match[0] if (match := _OPERATION.search(path)) and not _DIGITS.search(match[0]) else ""
    return patterns.name(path.removesuffix(operation)) + operation


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def page_origin(headers: dict[bytes, bytes]) -> str:
    """A GET by an image has a Referer and no Origin."""
    origin = headers.get(b"origin", b"").decode("latin-1")
    if not origin and (referer := ORIGIN.match(headers.get(b"referer", b"").decode("latin-1"))):
        origin = referer[0]
    return origin.lower()


def is_third_party(url: str, page_url: str) -> bool:
    """False where either host is not known."""
    host, page_host = _HOST.match(url), _HOST.match(page_url)
    return bool(host and page_host and _site(host[1]) != _site(page_host[1]))


def _site(host: str) -> list[str]:
    """The last two labels, or three under the likes of co.uk: near enough without the public suffix list."""
    labels = host.lower().split(".")
    if labels[-1].isdigit():
        return labels
    under_a_country = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return labels[-3:] if under_a_country else labels[-2:]
