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
from pathlib import Path

from rumline_core.chromium import QUIET_ARGUMENTS, find_chromium
from testkit.snippet.screen import HEIGHT_PX, WIDTH_PX, Screen
from testkit.snippet.site import Reply, Server

LAUNCHER = """<!doctype html><script>(async () => {
  // WebKitGTK opens a small window where the others open a tab.
  const size = navigator.vendor.startsWith("Apple") ? `,width=${screen.width},height=${screen.height}` : "";
  for (;;) {
    const url = await (await fetch("/next", {cache: "no-store"})).text();
    if (url) open(url, "_blank", "noopener" + size);
  }
})()</script>"""

# A new window is hidden until the screen has mapped it, and a load that begins hidden is not measured.
WHEN_SHOWN = """<!doctype html><script>
  requestAnimationFrame(() => setTimeout(() => location.replace(location.hash.slice(1))));
</script>"""

# Chromium and Firefox take this name for 127.0.0.1.
INSECURE_HOST = "plain.test"

FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.allow_scripts_to_close_windows": True,
    "dom.disable_open_during_load": False,
    "network.dns.disabled": True,
    "network.dns.localDomains": INSECURE_HOST,
    "termsofuse.bypassNotification": True,
}

NO_DESKTOP = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1"}


def _chromium(profile):
    (profile / "Default").mkdir()
    # Without this, a new profile may decline to prerender.
    (profile / "Default/Preferences").write_text(json.dumps({"net": {"network_prediction_options": 0}}))
    return [
        find_chromium(),
        f"--window-size={WIDTH_PX},{HEIGHT_PX}",
        "--window-position=0,0",
        *QUIET_ARGUMENTS,
        "--disable-popup-blocking",
        f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={profile}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]


def _firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed (Debian: apt-get install firefox-esr)"
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(on)});" for name, on in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    return [program, "--no-remote", "--profile", profile, f"--width={WIDTH_PX}", f"--height={HEIGHT_PX}"]


def _webkit(_profile):
    """Safari's engine, in WebKitGTK's own small browser."""
    programs = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
    assert programs, "WebKit is not installed (Debian: apt-get install webkit2gtk-driver)"
    return [programs[-1], "--javascript-can-open-windows-automatically=true"]


COMMANDS = {"chromium": _chromium, "firefox": _firefox, "webkit": _webkit}


class Browser:
    """`on_screen` gives it a `screen`, for real input. WebKitGTK cannot run without one.

    With `compositing`, WebKitGTK emulates a graphics card, at many times the cost. Without, a view
    transition crashes it.
    """

    def __init__(self, name, profile, on_screen=False, compositing=False):
        self.name = name
        command = COMMANDS[name](profile)
        self.screen = Screen() if on_screen or name == "webkit" else None
        environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        if self.screen:
            environment |= self.screen.environment | {"HOME": str(profile)} | NO_DESKTOP
            environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "0" if compositing else "1"
        else:
            command.append("--headless")
        self._addresses = queue.Queue()
        self._ready = threading.Event()
        self._server = Server(self._respond)
        self._process = subprocess.Popen(
            [*command, self._server.url],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _respond(self, request, _body):
        if request.path == "/when-shown":
            return Reply(WHEN_SHOWN)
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
        self._addresses.put(f"/when-shown#{url}" if self.screen else url)

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._server.close()
        if self.screen:
            self.screen.close()
