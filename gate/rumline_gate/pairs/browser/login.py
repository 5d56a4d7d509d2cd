"""What a side's setup leaves in the browser. It is held in memory only, and every sample starts from it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from rumline_core.text import listed
from rumline_gate.pairs.record import Refusal

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Shorter values are settings such as "dark" or "true", and no tokens.
_MIN_TOKEN_CHARACTERS = 16


class _StateModel(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Item(_StateModel):
    name: str
    value: str


class _Cookie(_Item):
    domain: str


class _Origin(_StateModel):
    origin: str
    localStorage: list[_Item] = []


class StorageState(_StateModel):
    """Playwright's `storageState`."""

    cookies: list[_Cookie]
    origins: list[_Origin] = []


@dataclass(frozen=True)
class Login:
    state: StorageState = field(default_factory=lambda: StorageState(cookies=[]))
    origin: str = ""
    session_storage: Mapping[str, str] = field(default_factory=dict)  # of `origin`; the state leaves it out

    def tokens(self) -> Iterator[str]:
        items = [
            *self.state.cookies,
            *(item for origin in self.state.origins for item in origin.localStorage),
        ]
        values = [*(item.value for item in items), *self.session_storage.values()]
        return (value for value in values if len(value) >= _MIN_TOKEN_CHARACTERS)

    def for_playwright(self) -> Any:
        return self.state.model_dump() if self.state.cookies or self.state.origins else None

    def restoring_script(self) -> str:
        items = json.dumps(list(self.session_storage.items()))
        return (
            f"if (location.origin == {json.dumps(self.origin)} && !sessionStorage.length) "
            f"for (const item of {items}) sessionStorage.setItem(...item)"
        )


def stored_login(path: Path, address: str, saved_at: str | None) -> Login:
    """A state is saved at one address, and each side has its own, so the app's part of it is moved there.

    That is the part for `saved_at`. Without it, only the part for localhost is moved, and only to localhost.
    """
    try:
        state = StorageState.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise Refusal("setup-failed", f"cannot read setup.storage_state {path}: {error.strerror}") from None
    except (ValueError, ValidationError, RecursionError):
        # The parser's own message could quote a token.
        raise Refusal("setup-failed", f"{path} is not the JSON of Playwright's storageState") from None
    side = urlsplit(address)
    host, side_origin = side.hostname or "", f"{side.scheme}://{side.netloc.rpartition('@')[2]}"
    sources = [urlsplit(saved_at).hostname or ""] if saved_at else _LOOPBACK if host in _LOOPBACK else []
    for cookie in state.cookies:
        if any(_is_sent(cookie, source) for source in sources):
            cookie.domain = f"[{host}]" if ":" in host else host
    if all(origin.origin != side_origin for origin in state.origins):
        moved = next((o for o in state.origins if urlsplit(o.origin).hostname in sources), None)
        if moved:
            moved.origin = side_origin
    if not any(_is_sent(c, host) for c in state.cookies) and all(
        o.origin != side_origin for o in state.origins
    ):
        known = listed([*(c.domain for c in state.cookies), *(o.origin for o in state.origins)]) or "any site"
        raise Refusal(
            "setup-failed",
            f"{path} has nothing for {host}, only for {known}; give the app's address as setup.saved_at",
        )
    return Login(state)


def _is_sent(cookie: _Cookie, host: str) -> bool:
    domain = cookie.domain.strip("[]")
    return host == domain.lstrip(".") or (domain.startswith(".") and host.endswith(domain))
