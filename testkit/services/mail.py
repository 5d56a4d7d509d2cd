"""A mail server on loopback."""

import email
import email.policy
import socket
from collections import Counter, defaultdict
from contextlib import contextmanager

from aiosmtpd.controller import Controller


class MailServer:
    def __init__(self, port):
        self.port = port
        self.inboxes = defaultdict(list)
        self.refusals = {}  # the answer to each address that is not taken
        self.attempts = Counter()

    def url(self, *addresses, options=""):
        return f"mailto://127.0.0.1:{self.port}?from=rumline@example.com&to={','.join(addresses)}{options}"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        self.attempts[address] += 1
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        for address in envelope.rcpt_tos:
            self.inboxes[address].append(
                email.message_from_bytes(envelope.content, policy=email.policy.default)
            )
        return "250 OK"


@contextmanager
def running_mail_server(**options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = MailServer(probe.getsockname()[1])
    controller = Controller(server, "127.0.0.1", server.port, ready_timeout=60, **options)
    controller.start()
    try:
        yield server
    finally:
        controller.stop()
