"""A proxy on loopback that answers for the real services' hosts itself, and passes nothing on.

So a URL is tested as its service hands it out, through HTTPS_PROXY and a private certificate authority.
"""

import json
import ssl
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import trustme

from testkit.services import rules
from testkit.services.rules import GENIE_KEY, ROUTING_KEY
from testkit.webhook import serving

# Each service's URL, the host that it leads to, and its stand-in.
SERVICES = {
    "pagerduty": (f"pagerduty://{ROUTING_KEY}@APIKEY", "events.pagerduty.com", rules.PagerDuty),
    "pagerduty-eu": (
        f"pagerduty://{ROUTING_KEY}@APIKEY?region=eu",
        "events.eu.pagerduty.com",
        rules.PagerDuty,
    ),
    "opsgenie": (f"opsgenie://{GENIE_KEY}/#web", "api.opsgenie.com", rules.Opsgenie),
    "jira": (
        f"jira://{GENIE_KEY}",
        "api.atlassian.com",
        lambda: rules.Opsgenie("/jsm/ops/integration/v2/alerts"),
    ),
    "victorops": (f"victorops://web@{GENIE_KEY}", "alert.victorops.com", rules.SplunkOnCall),
    "slack": ("https://hooks.slack.com/services/T0/B0/made-up", "hooks.slack.com", rules.Slack),
    "mattermost": (f"https://chat.example.com/hooks/{'a1' * 13}", "chat.example.com", rules.Mattermost),
    "discord": ("https://discord.com/api/webhooks/1234/made-up", "discord.com", rules.Discord),
    "googlechat": (
        "https://chat.googleapis.com/v1/spaces/AAAA/messages?key=made-up&token=made-up",
        "chat.googleapis.com",
        rules.GoogleChat,
    ),
    "teams": (
        "https://prod-1.westus.logic.azure.com:443/workflows/0a/triggers/manual/paths/invoke?sig=made-up",
        "prod-1.westus.logic.azure.com",
        rules.Teams,
    ),
    "teams-power-platform": (
        "https://default0.0a.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/0a"
        "/triggers/manual/paths/invoke?api-version=1&sig=made-up",
        "default0.0a.environment.api.powerplatform.com",
        rules.Teams,
    ),
    "teams-connector": (
        "https://example.webhook.office.com/webhookb2/0a@0b/IncomingWebhook/0c/0d",
        "example.webhook.office.com",
        rules.Teams,
    ),
}
URLS = {name: url for name, (url, _, _) in SERVICES.items()}


@cache
def certificates():
    """The authority, and a server's context with its certificate for every host here."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", *(host for _, host, _ in SERVICES.values())).configure_cert(context)
    return authority, context


class Services(ThreadingHTTPServer):
    def __init__(self, authority_file):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.by_host = {host: stand_in() for _, host, stand_in in SERVICES.values()}
        self.authority_file = authority_file

    def __getitem__(self, name):
        return self.by_host[SERVICES[name][1]]

    @property
    def environment(self):
        """For the process that sends."""
        proxy = f"http://127.0.0.1:{self.server_port}"
        variables = {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "ALL_PROXY": proxy, "NO_PROXY": "127.0.0.1"}
        trust = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), str(self.authority_file))
        return variables | {name.lower(): value for name, value in variables.items()} | trust


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        # The handshake fails with a client that does not trust the authority.
        with suppress(OSError), certificates()[1].wrap_socket(self.connection, server_side=True) as secured:
            _Handler(secured, self.client_address, self.server)
        self.close_connection = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        stand_in = self.server.by_host[headers["host"].partition(":")[0]]
        is_json = headers["content-type"].startswith("application/json")
        self.send_response(
            stand_in(rules.Request(self.path, headers, json.loads(raw), len(raw))) if is_json else 415
        )
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def running_services():
    with tempfile.TemporaryDirectory() as folder:
        authority_file = Path(folder) / "authority.pem"
        certificates()[0].cert_pem.write_to_path(authority_file)
        with serving(Services(authority_file)) as services:
            yield services
