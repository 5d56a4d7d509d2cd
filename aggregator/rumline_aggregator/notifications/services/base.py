"""What every service has in common. A URL is a secret, so no name, log line or error holds it."""

from collections.abc import Callable
from dataclasses import dataclass

from rumline_aggregator.notifications.message import Message
from rumline_core.errors import RumlineError

TIMEOUT_S = 10

UNTRUSTED_CERTIFICATE = (
    "its certificate is not trusted; if your company has its own certificate authority, set SSL_CERT_FILE "
    "and REQUESTS_CA_BUNDLE to a file that holds its certificate"
)


class DeliveryError(RumlineError):
    """Its text follows the name of the destination: "answered with status 404"."""

    def __init__(self, text: str, *, permanent: bool = False, retry_after_s: float = 0) -> None:
        super().__init__(text)
        self.permanent = permanent
        self.retry_after_s = retry_after_s


@dataclass(frozen=True)
class Recipient:
    """One of those that a URL names. Each takes or refuses a message for itself."""

    service: str
    send: Callable[[Message], None]
    is_pager: bool = False


def status_error(status: int, retry_after_s: float = 0) -> DeliveryError:
    # The others say that the request itself is wrong, or that nobody is at this address.
    temporary = status >= 500 or status in (407, 408, 409, 423, 425, 429)
    return DeliveryError(
        f"answered with status {status}", permanent=not temporary, retry_after_s=retry_after_s
    )
