"""What a route of the admin port needs its caller to be allowed."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from starlette.routing import Route

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Access(Enum):
    OPEN = "open"  # it tells nothing
    READ = "read"
    PUSH = "push"  # it stores a CI result
    ADMIN = "admin"  # it changes, deletes or copies out what is stored


class GuardedRoute(Route):
    """Each keyword is a method and the access that it needs, such as `GET=Access.READ`."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **access: Access) -> None:
        super().__init__(path, endpoint, methods=list(access))
        self.access = access


def needed_access(route: object, method: str) -> Access:
    """Where nothing is declared, reading needs READ and everything else needs ADMIN."""
    declared = route.access if isinstance(route, GuardedRoute) else {}
    default = Access.READ if method in SAFE_METHODS else Access.ADMIN
    return declared.get("GET" if method == "HEAD" else method, default)
