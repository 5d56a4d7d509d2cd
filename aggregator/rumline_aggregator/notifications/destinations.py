"""Where each app's messages go."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import SecretStr

from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.services.base import DeliveryError, Recipient
from rumline_aggregator.notifications.services.chat import chat_recipient
from rumline_core.errors import InputError
from rumline_core.settings import Settings

# The address that Splunk On-Call hands out, which Apprise reads as it does victorops://.
_SPLUNK_ADDRESS = "https://alert.victorops.com/integrations/generic/"


@dataclass(frozen=True)
class Destination:
    """One recipient of one URL. The URL is a secret, so it is known by a hash and by its place."""

    key: str
    url_key: str  # under which release 0.1 recorded deliveries, for all of a URL's recipients at once
    label: str
    recipient: Recipient

    def send(self, message: Message) -> None:
        """Raises only DeliveryError: the text of any other error might hold the URL."""
        try:
            self.recipient.send(message)
        except DeliveryError:
            raise
        except Exception as error:
            raise DeliveryError(f"cannot be sent this message: {type(error).__name__}") from None


class Destinations:
    def __init__(self, settings: Settings) -> None:
        """Raises InputError for a URL that nothing can send to."""
        self._by_url: dict[str, list[Destination]] = {}
        self._general = self._add(settings.notify, "notify")
        self._by_app = {
            app: self._add(app_settings.notify, f"apps.{app}.notify")
            for app, app_settings in settings.apps.items()
            if app_settings.notify is not None
        }

    def __iter__(self) -> Iterator[Destination]:
        """A URL that stands in several lists is there once."""
        return (destination for destinations in self._by_url.values() for destination in destinations)

    def __bool__(self) -> bool:
        return bool(self._by_url)

    def of(self, app: str) -> list[Destination]:
        return self._by_app.get(app, self._general)

    def _add(self, urls: Sequence[SecretStr], setting: str) -> list[Destination]:
        texts = [url.get_secret_value() for url in urls]
        for place, url in enumerate(texts, 1):
            if url not in self._by_url:
                self._by_url[url] = _destinations(url, f"{setting} URL {place}")
        return [destination for url in dict.fromkeys(texts) for destination in self._by_url[url]]


def _destinations(url: str, name: str) -> list[Destination]:
    if not (recipients := _recipients(url)):
        scheme = url.partition("://")[0].lower()
        raise InputError(f"Apprise does not know the scheme or the form of {name} ({scheme})")
    url_key = hashlib.sha256(url.encode()).hexdigest()[:16]
    if len(recipients) == 1:
        return [Destination(url_key, url_key, f"{name} ({recipients[0].service})", recipients[0])]
    return [
        Destination(
            f"{url_key}-{place}", url_key, f"{name} ({recipient.service}, recipient {place})", recipient
        )
        for place, recipient in enumerate(recipients, 1)
    ]


@cache
def _recipients(url: str) -> list[Recipient]:
    if not url.startswith(_SPLUNK_ADDRESS) and (recipient := chat_recipient(url)):
        return [recipient]
    # Imported here: Apprise is slow to load, and chat services and webhooks do without it.
    from rumline_aggregator.notifications.services.apprise_urls import apprise_recipients

    return apprise_recipients(url)
