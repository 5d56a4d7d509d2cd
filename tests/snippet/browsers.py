"""Real browsers with no automation attached, which would switch off hidden tabs and prerendering.

A browser shows one page that opens a tab for each address it is handed. The pages do the rest.
"""

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import threading

from rumline_core.chromium import QUIET_ARGUMENTS, find_chromium
from tests.snippet.site import Reply, Server

LAUNCHER = """<!doctype html><script>(async () => {
  for (;;) {
    const url = await (await fetch("/next", {cache: "no-store"})).text();
    if (url) open(url, "_blank", "noopener");
  }
})()</script>"""

FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.allow_scripts_to_close_windows": True,
    "dom.disable_open_during_load": False,
    "network.dns.disabled": True,
    "termsofuse.bypassNotification": True,
}


def _chromium(profile):
    (profile / "Default").mkdir()
    # Without this, a new profile may decline to prerender.
    (profile / "Default/Preferences").write_text(json.dumps({"net": {"network_prediction_options": 0}}))
    return [
        find_chromium(),
        "--headless",
        *QUIET_ARGUMENTS,
        "--disable-popup-blocking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={profile}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]


def _firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed (Debian: apt-get install firefox-esr)"
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(on)});" for name, on in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    return [program, "--headless", "--no-remote", "--profile", profile]


COMMANDS = {"chromium": _chromium, "firefox": _firefox}


class Browser:
    def __init__(self, name, profile):
        command = COMMANDS[name](profile)
        self._addresses = queue.Queue()
        self._ready = threading.Event()
        self._server = Server(self._respond)
        self._process = subprocess.Popen(
            [*command, self._server.url],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _respond(self, request, _body):
        if request.path != "/next":
            return Reply(LAUNCHER)
        self._ready.set()
        try:
            return Reply(self._addresses.get(timeout=1))
        except queue.Empty:
            return Reply()

    def open(self, url):
        assert self._process.poll() is None, f"the browser ended with code {self._process.returncode}"
        # A start with a new profile can take longer than a test waits for its page.
        assert self._ready.wait(120), "the browser did not start"
        self._addresses.put(url)

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._server.close()
