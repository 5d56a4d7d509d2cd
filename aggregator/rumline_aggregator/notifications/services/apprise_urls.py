"""The URLs that Apprise reads: those of pagers and mail, and of the many services that it sends to itself."""

import copy
import logging
import re
from contextvars import ContextVar
from functools import partial
from typing import Any

from apprise import Apprise, AppriseAsset

from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.quoting import as_plain
from rumline_aggregator.notifications.services.base import (
    UNTRUSTED_CERTIFICATE,
    DeliveryError,
    Recipient,
    status_error,
)
from rumline_aggregator.notifications.services.mail import mail_recipients
from rumline_aggregator.notifications.services.pagers import PAGERS

_NOTIFY_TYPES = {"good": "success", "bad": "failure", "warning": "warning"}
# Where a plug-in keeps its recipients.
_RECIPIENT_LISTS = ("targets", "channels", "topics", "rooms", "devices")
# The level and text of what Apprise logs for the message that is being sent.
_LOG: ContextVar[list[tuple[int, str]] | None] = ContextVar("apprise_log", default=None)


def _divert(record: logging.LogRecord) -> bool:
    """Apprise says why it failed only in its log, which also holds URLs and so must go nowhere else."""
    if (log := _LOG.get()) is not None:
        log.append((record.levelno, record.getMessage()))
    return False


logging.getLogger("apprise").addFilter(_divert)
logging.getLogger("apprise").setLevel(logging.DEBUG)


def apprise_recipients(url: str) -> list[Recipient]:
    """None at all if Apprise does not know the scheme or the form."""
    asset = AppriseAsset(app_id="Rumline", app_desc="Rumline", async_mode=False)
    plugin: Any = Apprise.instantiate(url, asset=asset)
    if plugin is None:
        return []
    kind = type(plugin).__name__
    if kind in PAGERS:
        service, send = PAGERS[kind]
        # The "#" of a team's name would end the path.
        given = plugin.parse_url(url.replace("/#", "/%23"))
        return [Recipient(service, partial(send, plugin, given), is_pager=True)]
    if kind == "NotifyEmail" and "pgp" not in url.partition("?")[2]:
        return mail_recipients(plugin, plugin.parse_url(url)["targets"])
    return [Recipient(str(plugin.service_name), partial(_send, single)) for single in _split(plugin)]


def _split(plugin: Any) -> list[Any]:
    """A plug-in fails if any of its recipients does, and a retry would repeat the message to the rest."""
    for name in _RECIPIENT_LISTS:
        recipients = vars(plugin).get(name)
        if isinstance(recipients, list) and len(recipients) == len(plugin) > 1:
            singles = [copy.copy(plugin) for _ in recipients]
            for single, recipient in zip(singles, recipients, strict=True):
                setattr(single, name, [recipient])
            return singles
    return [plugin]


def _send(plugin: Any, message: Message) -> None:
    report = message.write(as_plain)
    title = f"Rumline: {report.title[0].lower()}{report.title[1:]}"
    body = "\n".join([message.summary(as_plain), *message.lines(as_plain), message.url])
    service = Apprise(plugin, asset=plugin.asset)
    log: list[tuple[int, str]] = []
    _LOG.set(log)
    try:
        sent = service.notify(body, title, _NOTIFY_TYPES.get(message.tone, "info"), body_format="text")
    finally:
        _LOG.set(None)
    if sent:
        return
    if len(plugin) > 1 and any(level == logging.INFO and line.startswith("Sent") for level, line in log):
        raise DeliveryError("reached only some of its recipients; give each a URL of its own", permanent=True)
    raise _failure(log)


def _failure(log: list[tuple[int, str]]) -> DeliveryError:
    warnings = " ".join(line for level, line in log if level >= logging.WARNING)
    if status := re.search(r"error[=:] ?([345]\d\d)\b", warnings):
        return status_error(int(status[1]))
    everything = " ".join(line for _, line in log)
    if "CERTIFICATE_VERIFY_FAILED" in everything:
        return DeliveryError(f"cannot be reached: {UNTRUSTED_CERTIFICATE}")
    if "dependencies for SOCKS" in everything:
        return DeliveryError("cannot be reached: a SOCKS proxy needs `pip install pysocks`")
    return DeliveryError("cannot be reached, or did not take the message")
