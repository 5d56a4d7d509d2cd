"""Mailpit, a Vue app. Its inbox comes from a request behind a spinner, and it keeps a WebSocket open."""

import smtplib
from contextlib import contextmanager
from email.message import EmailMessage

from testkit.apps.app import App, article, click, load, server, typing
from testkit.command import free_ports

LIST, MESSAGE, SEARCH = "/api/v1/messages", "/api/v1/message/", "/api/v1/search"
MESSAGES = 120  # 50 make a page, the newest first


def _reply_to(number):
    """Unlike its text, only the message's own view shows this."""
    return f"desk{number}@example.com"


def _message(number, title):
    message = EmailMessage()
    message["From"], message["To"] = f"{title}@example.com", "office@example.com"
    message["Reply-To"] = _reply_to(number)
    message["Subject"] = f"Report {number:03} on {title}"
    message.set_content(article(f"report {number:03}"))
    return message


@contextmanager
def mailpit(program, directory, titles):
    directory.mkdir(parents=True)
    port, smtp_port = free_ports(2)
    command = [program, "--disable-version-check", "--smtp-disable-rdns", "--database", directory / "mail.db"]
    command += ["--listen", f"127.0.0.1:{port}", "--smtp", f"127.0.0.1:{smtp_port}"]
    next_page, search = "button:has(.bi-caret-right-fill)", "input[aria-label=Search]"
    waits = [
        load("/", "Report 119", LIST),
        click("transition", "a.message:has-text('Report 118')", _reply_to(118), MESSAGE),
        click("transition", "a.message:has-text('Report 116')", _reply_to(116), MESSAGE),
        load("/", "Report 119", r"/dist/app\.js"),
        click("interaction", next_page, "Report 060", LIST),
        click("interaction", next_page, "Report 010", LIST),
        typing("transition", search, "subject:071\n", "Report 071", SEARCH),
        typing("interaction", search, "subject:042\n", "Report 042", SEARCH),
        click("transition", "a.message", _reply_to(42), MESSAGE),
        load("/search?q=subject:033", "Report 033", SEARCH),
        click("transition", "a.message", "", MESSAGE),
        load("/", "", LIST),
    ]
    with server(command, directory, port) as url:
        with smtplib.SMTP("127.0.0.1", smtp_port, "localhost") as smtp:
            for number in range(MESSAGES):
                smtp.send_message(_message(number, titles[number % len(titles)]))
        yield App("mailpit", url, waits)
