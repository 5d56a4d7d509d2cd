"""What the routes and the metrics are made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from rumline_aggregator.integrity import DamageFinding
from rumline_aggregator.query.causes import UsualStages
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.upkeep import Upkeep
from rumline_core.clock import MINUTE_MS, Clock, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.health import Health
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.collectors import read_health

_SILENT_COLLECTOR_MS = 2 * MINUTE_MS


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store
    clock: Clock = now_ms
    public_url: str | None = None  # where pages send their beacons, if that is known
    local_health: Callable[[], Health] | None = None  # of a collector in this process
    catch_up: Callable[[], None] = lambda: None  # has that collector store the beacons that wait
    admin_port: int | None = None  # that was bound
    clock_watch: ClockWatch = field(default_factory=ClockWatch)
    damage: Callable[[], list[DamageFinding]] = list
    upkeep: Upkeep = field(default_factory=Upkeep)
    # Work in the background adds itself here, and gives the kind and the message of what is wrong with it.
    problem_sources: list[Callable[[], Iterable[tuple[str, str]]]] = field(default_factory=list)

    @property
    def admin_url(self) -> str:
        return self.settings.admin_address(self.admin_port)

    def engine(self) -> Engine:
        """For one request or refresh."""
        return Engine(self.store, self.settings, self.clock)

    @property
    def top_n(self) -> dict[str, int]:
        """How many of an app's values the page and the metrics keep apart."""
        n = self.settings.limits
        return {"name": n.names_per_app, "release": n.releases_per_app, "country": n.countries_per_app}

    @cached_property
    def usual_stages(self) -> UsualStages:
        """For the refresh of the metrics alone, which asks the same again and again."""
        return UsualStages()

    def collectors(self, *, ask_store: bool = True) -> list[Health]:
        reports = []
        if ask_store and self.store.shared:
            reports = read_health(self.store, self.clock() - _SILENT_COLLECTOR_MS)
        if self.local_health:
            reports.append(self.local_health())
        return list({report.collector: report for report in reports}.values())
