"""Samples from Chromium: one scenario, played in a fresh context that starts from its side's login."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error

from rumline_core.text import quoted
from rumline_gate.pairs.browser.login import Login, StorageState, stored_login
from rumline_gate.pairs.browser.step_timer import timing_script
from rumline_gate.pairs.browser.tab import Tab, TabOptions, first_line, scenario_url
from rumline_gate.pairs.config import Actions, Setup
from rumline_gate.pairs.measuring.harness import Sample
from rumline_gate.pairs.record import Refusal, SideName


class BrowserSampler:
    def __init__(self, browser: Browser, addresses: Mapping[SideName, str], run: TabOptions) -> None:
        self._browser, self._addresses, self._run = browser, addresses, run
        self._scenarios = {scenario.name: scenario for scenario in run.config.scenarios}
        self._logins = {side: self._set_up(side, run.config.setup) for side in addresses}

    def sample(self, side: SideName, scenario: str, expected: Collection[str]) -> Sample:
        played = self._scenarios[scenario]
        with self._tab(side, f"in scenario {quoted(scenario)}", played, self._logins[side]) as tab:
            sample = tab.play(played, expected)
            # A scenario with steps fails by itself on a login page.
            setup, address = self._run.config.setup, self._addresses[side]
            if setup and setup.path and not played.steps and not played.script:
                login, wanted = (_path(scenario_url(address, one.path)) for one in (setup, played))
                if _path(tab.page.url) == login != wanted:
                    reason = (
                        f"the {side}, in scenario {quoted(scenario)}, was sent back to {quoted(setup.path)}"
                    )
                    raise Refusal("setup-failed", f"{reason}, so its login does not hold")
            return sample

    def _set_up(self, side: SideName, setup: Setup | None) -> Login:
        login = Login()
        if setup and setup.storage_state:
            file = self._run.project / setup.storage_state.replace("{side}", side)
            login = stored_login(file, self._addresses[side], setup.saved_at)
            self._run.redact.add(login.tokens())
        if setup and (setup.steps or setup.script or setup.path):
            try:
                with self._tab(side, "in its setup", setup, login) as tab:
                    tab.play(setup, [])
                    origin, items = tab.page.evaluate("[location.origin, {...sessionStorage}]")
                    state = tab.page.context.storage_state(indexed_db=True)
            except Refusal as refusal:
                raise Refusal("setup-failed", str(refusal)) from None
            login = Login(StorageState.model_validate(state), origin, items)
            self._run.redact.add(login.tokens())
        return login

    @contextmanager
    def _tab(self, side: SideName, place: str, actions: Actions, login: Login) -> Iterator[Tab]:
        where, protocol = f"the {side}, {place},", self._run.config.protocol
        width, height = protocol.viewport
        try:
            with self._browser.new_context(
                viewport={"width": width, "height": height},
                service_workers="block",  # their requests would pass by the watch on beacons
                storage_state=login.for_playwright(),
                base_url=self._addresses[side],
            ) as context:
                context.add_init_script(files(__package__).joinpath("probe.js").read_text("utf-8"))
                if actions.steps or actions.script:
                    context.add_init_script(timing_script(actions.steps))
                if login.session_storage:
                    context.add_init_script(login.restoring_script())
                context.set_default_timeout(protocol.timeout_ms)
                yield Tab(context.new_page(), side, self._addresses[side], where, self._run)
        except Error as error:
            self._run.interruption.check()
            cause = first_line(self._run.redact(error.message))
            raise Refusal("page-failed", f"{where} could not be measured: {cause}") from None


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/")
