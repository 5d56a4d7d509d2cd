"""Finding the machine's Chromium and starting it under Playwright."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.text import quoted

if TYPE_CHECKING:
    from playwright.sync_api import Browser

ENVIRONMENT_VARIABLE = "RUMLINE_CHROMIUM"

# Without these the browser calls its maker at every start, which costs time during a measurement.
QUIET_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    # With each context Chromium would start renderers for its address bar and a spare one, which compete
    # with the load that is being timed. This replaces Playwright's own flag, so the rest repeats that.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "SpareRendererForSitePerProcess,"
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "ThirdPartyStoragePartitioning,Translate",
)

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_MACOS_FOLDERS = ("/Applications", "~/Applications")
_MACOS_PROGRAMS = ("Chromium.app/Contents/MacOS/Chromium", "Google Chrome.app/Contents/MacOS/Google Chrome")


def find_chromium(explicit: str | Path | None = None) -> Path:
    """The browser named by the caller or by RUMLINE_CHROMIUM, else the first one that is installed."""
    named = explicit or os.environ.get(ENVIRONMENT_VARIABLE)
    if named:
        # Never fall back from a named browser: figures from another one would mislead.
        found = shutil.which(Path(named).expanduser())
        if found is None:
            origin = "the browser" if explicit else ENVIRONMENT_VARIABLE
            raise InputError(f"{origin} {quoted(named, 200)} is not a program that can be run")
        return Path(found).absolute()

    bundles = [Path(folder, program).expanduser() for folder in _MACOS_FOLDERS for program in _MACOS_PROGRAMS]
    for candidate in (*_COMMANDS, *map(str, bundles)):
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise NotMeasuredError(
        "no Chromium or Chrome was found; install one (Debian: apt-get install chromium) "
        f"or set {ENVIRONMENT_VARIABLE} to its path"
    )


@contextmanager
def launch_chromium(
    explicit: str | Path | None = None,
    *,
    arguments: Sequence[str] = (),
    without_arguments: Sequence[str] = (),
    handle_signals: bool = True,
) -> Iterator["Browser"]:
    """A headless browser, closed on exit. `without_arguments` removes some of Playwright's defaults.

    Playwright keeps an event loop in the calling thread meanwhile, so that thread can
    neither call `asyncio.run` nor launch a second browser. Without `handle_signals`, closing the
    browser after Ctrl-C is left to the caller.
    """
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise NotMeasuredError(
            "driving a browser needs Playwright; install Rumline with its `gate` extra, "
            "or run: pip install playwright"
        ) from None

    program = find_chromium(explicit)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=program,
                args=[*QUIET_ARGUMENTS, *arguments],
                ignore_default_args=list(without_arguments) or None,
                handle_sigint=handle_signals,
                handle_sigterm=handle_signals,
                handle_sighup=handle_signals,
            )
        except Error as error:
            cause = error.message.partition("\n")[0]
            raise NotMeasuredError(f"the browser {quoted(program, 200)} did not start: {cause}") from None
        try:
            yield browser
        finally:
            browser.close()
