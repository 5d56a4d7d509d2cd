"""The CPU time of a tab's main thread, without the debugger's own."""

from playwright.sync_api import CDPSession, Page


class CpuMeter:
    def __init__(self, page: Page) -> None:
        self.total_ms = 0.0
        self._page = page
        self._session = self._start()

    def read(self) -> None:
        """A session's counters may or may not survive a navigation, so each reading starts a new one."""
        metrics = self._session.send("Performance.getMetrics")["metrics"]
        seconds = {metric["name"]: metric["value"] for metric in metrics}
        self.total_ms += (seconds["TaskDuration"] - seconds.get("DevToolsCommandDuration", 0)) * 1000
        self._session = self._start()

    def _start(self) -> CDPSession:
        session = self._page.context.new_cdp_session(self._page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        return session
