"""Mail, sent to each address by itself, so that one that is refused holds up no other.

Apprise reads the URL, and knows the servers of the common providers.
"""

import hashlib
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate, getaddresses
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rumline_aggregator.notifications.message import Message
from rumline_aggregator.notifications.quoting import as_plain, shortened
from rumline_aggregator.notifications.services.base import (
    TIMEOUT_S,
    UNTRUSTED_CERTIFICATE,
    DeliveryError,
    Recipient,
)
from rumline_aggregator.notifications.services.transport import tls_context
from rumline_core.reports.model import as_text

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(as_text=as_text, kind=lambda block: type(block).__name__)


def mail_recipients(plugin: Any, written: list[str]) -> list[Recipient]:
    """`written` is what the URL gives as its recipients."""
    addresses = [*(address for _, address in plugin.targets), *sorted(plugin.cc), *sorted(plugin.bcc)]
    recipients = [Recipient("mail", partial(_send, plugin, address)) for address in dict.fromkeys(addresses)]
    # Apprise drops these in silence, and somebody would wait for mail that never comes.
    malformed = [
        text for _, text in getaddresses(written) if text and not any(known in text for known in addresses)
    ]
    return recipients + [Recipient("mail", _refuse) for _ in malformed]


def _refuse(_message: Message) -> None:
    raise DeliveryError("is not a mail address", permanent=True)


def _send(plugin: Any, address: str, message: Message) -> None:
    try:
        with closing(_connect(plugin)) as server:
            if plugin.secure_mode == "starttls":
                server.starttls(context=_tls(plugin))
            if plugin.user and plugin.password:
                server.login(plugin.user, plugin.password)
            server.send_message(_compose(plugin, message), plugin.from_addr[1], [address])
            with suppress(OSError):  # the mail is taken, however the server says goodbye
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal("the address", error.recipients[address][0]) from None
    except smtplib.SMTPAuthenticationError as error:
        raise _refusal("the user or the password", error.smtp_code) from None
    except smtplib.SMTPResponseException as error:
        raise _refusal("the mail", error.smtp_code) from None
    except smtplib.SMTPNotSupportedError as error:
        raise DeliveryError(f"cannot be used as its URL says: {error}", permanent=True) from None
    except ssl.SSLCertVerificationError:
        raise DeliveryError(f"cannot be reached: {UNTRUSTED_CERTIFICATE}") from None
    except OSError as error:
        raise DeliveryError(f"cannot be reached: {error.strerror or type(error).__name__}") from None


def _connect(plugin: Any) -> smtplib.SMTP:
    if plugin.secure_mode == "ssl":
        return smtplib.SMTP_SSL(plugin.smtp_host, plugin.port, timeout=TIMEOUT_S, context=_tls(plugin))
    return smtplib.SMTP(plugin.smtp_host, plugin.port, timeout=TIMEOUT_S)


def _tls(plugin: Any) -> ssl.SSLContext | None:
    """Given none, smtplib checks no certificate, which is what `?verify=no` asks for."""
    return tls_context() if plugin.verify_certificate else None


def _refusal(what: str, code: int) -> DeliveryError:
    return DeliveryError(f"refused {what} with code {code}", permanent=code >= 500)


def _compose(plugin: Any, message: Message) -> EmailMessage:
    name, sender = plugin.from_addr
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))

    def message_id(key: str) -> str:
        return f"<rumline.{hashlib.sha256(key.encode()).hexdigest()[:24]}@{sender.rpartition('@')[2]}>"

    headers = {
        # A header's parser would decode what looks like an encoded word, such as =?utf-8?q?...?=.
        "Subject": shortened(message.summary(as_plain), 160).replace("=?", "=\u200b?"),
        "From": formataddr((name or "Rumline", sender)),
        "To": ", ".join(formataddr((name or "", address)) for name, address in plugin.targets),
        "Cc": ", ".join(sorted(plugin.cc)),
        "Reply-To": ", ".join(sorted(plugin.reply_to)),
        "Date": formatdate(),
        "Message-ID": message_id(message.key),
        # Mail programs show the messages of one incident as a thread.
        "References": message_id(f"{message.topic}-open") if message.step in ("update", "close") else "",
        "Auto-Submitted": "auto-generated",
    }
    for header, value in (headers | plugin.headers).items():
        if value:
            del mail[header]
            mail[header] = value
    mail.set_content("\n".join([message.summary(as_plain), *message.lines(as_plain), "", message.url]))
    page = _TEMPLATES.get_template("mail.html").render(report=message.write(as_plain), message=message)
    mail.add_alternative(page, subtype="html")
    return mail
