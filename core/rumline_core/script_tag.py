"""The tag that a site pastes into its pages."""

from html import escape
from urllib.parse import urlsplit


def script_tag(public_url: str, app: str, script: str = "rumline.js") -> str:
    """The snippet sends to /beacon at the root of its origin, so under a path it must be told where."""
    endpoint = f' data-endpoint="{escape(public_url)}/beacon"' if urlsplit(public_url).path else ""
    source = escape(f"{public_url}/{script}")
    return f'<script async src="{source}"{endpoint} data-app="{escape(app)}" data-release="1.0.0"></script>'
