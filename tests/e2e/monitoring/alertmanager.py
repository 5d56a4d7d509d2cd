"""A real Alertmanager on loopback, with the example's routes, and the webhook that it calls."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml

from testkit.command import free_ports
from testkit.shared import ROOT

ALERTMANAGER = shutil.which("prometheus-alertmanager") or "alertmanager"  # the first is Debian's name
EXAMPLE = ROOT / "prometheus/alertmanager.yml"


@contextmanager
def running_webhook():
    """Its address, and the growing list of the notifications it got, each with its `path`."""
    notifications = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            notifications.append(body | {"path": self.path})
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", notifications
        finally:
            server.shutdown()


@contextmanager
def running_alertmanager(directory, webhook_url):
    """Set up as the example's comments say, but with shorter waits."""
    text = re.sub(r"(?m)^    # ", "    ", EXAMPLE.read_text()).replace("https://example.com", webhook_url)
    config = yaml.safe_load(text)
    config["route"] |= {"group_wait": "2s", "group_interval": "1s"}
    (directory / "alertmanager.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = [
        ALERTMANAGER,
        f"--config.file={directory / 'alertmanager.yml'}",
        f"--storage.path={directory / 'alertmanager'}",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]
    with (
        (directory / "alertmanager.log").open("wb") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            yield f"http://{address}"
        finally:
            process.kill()
