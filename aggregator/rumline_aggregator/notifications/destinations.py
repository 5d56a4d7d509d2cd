"""Where messages go. A destination's URL is a secret, so no name, log line or error holds it."""

import hashlib
import logging
from urllib.parse import urlsplit

import httpx

from rumline_aggregator.notifications.messages import Message
from rumline_core import VERSION
from rumline_core.admin_client import is_loopback
from rumline_core.errors import InputError, RumlineError
from rumline_core.settings import Settings

TIMEOUT_S = 10

# Both would log URLs.
logging.getLogger("httpx").setLevel(logging.WARNING)
logging.getLogger("apprise").disabled = True


class DeliveryError(RumlineError):
    pass


class Destination:
    def __init__(self, url: str, place: int) -> None:
        """Raises InputError for a URL that nothing can send to."""
        self._url = url
        self.key = hashlib.sha256(url.encode()).hexdigest()[:16]
        scheme = url.partition("://")[0].lower()
        self.label = f"notify URL {place} ({scheme})"
        self._service = None
        if scheme not in ("http", "https"):
            # Imported here: it is slow to load, and webhooks do without it.
            from apprise import Apprise

            self._service = Apprise()
            if not self._service.add(url):
                raise InputError(f"Apprise does not know the scheme or the form of {self.label}")

    def send(self, message: Message) -> None:
        if self._service is None:
            self._post(message)
        elif not self._service.notify(
            message.plain, message.title, "success" if message.good_news else "failure", body_format="text"
        ):
            raise DeliveryError(f"Apprise could not deliver to {self.label}")

    def _post(self, message: Message) -> None:
        try:
            # Streamed, so that the answer's body is never waited for.
            with httpx.stream(
                "POST",
                self._url,
                json=message.document,
                headers={"user-agent": f"rumline/{VERSION}", "idempotency-key": message.key},
                timeout=TIMEOUT_S,
                trust_env=not is_loopback(urlsplit(self._url).hostname or ""),
            ) as response:
                if not response.is_success:
                    raise DeliveryError(f"{self.label} answered with status {response.status_code}")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Only a failure to connect is known not to quote the URL or the answer.
            cause = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            raise DeliveryError(f"cannot reach {self.label}: {cause}") from None


def configured_destinations(settings: Settings) -> list[Destination]:
    places = {url.get_secret_value(): place for place, url in enumerate(settings.notify, 1)}
    return [Destination(url, place) for url, place in places.items()]
