"""A virtual X screen. Its mouse and keyboard are real to any browser, with no automation attached."""

import os
import subprocess

WIDTH_PX, HEIGHT_PX = 1280, 900


class Screen:
    def __init__(self):
        # Xvfb picks a free display, and prints its number once it takes connections.
        self._process = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH_PX}x{HEIGHT_PX}x24"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        number = self._process.stdout.readline().strip()
        assert number, "Xvfb did not start"
        self.environment = {"DISPLAY": f":{number}", "GDK_BACKEND": "x11", "MOZ_ENABLE_WAYLAND": "0"}

    def click(self, x, y):
        self._xdotool("mousemove", x, y, "click", 1)

    def press(self, keys):
        """With no window manager, keys go to the window under the mouse."""
        self._xdotool("mousemove", WIDTH_PX // 4, HEIGHT_PX // 2, "key", keys)

    def type(self, text, pause_ms):
        self._xdotool("type", "--delay", 2 * pause_ms, text)

    def _xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=os.environ | self.environment, check=True)

    def close(self):
        self._process.terminate()
        self._process.communicate()
