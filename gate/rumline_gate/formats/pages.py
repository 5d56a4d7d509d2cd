"""A page's name, the same in every run."""

from urllib.parse import urlsplit


def page_name(url: str) -> str:
    """A test server's port differs from run to run."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts._replace(netloc="localhost").geturl() if local else url
