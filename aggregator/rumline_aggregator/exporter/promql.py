"""PromQL over the timing gauges, for alerts and dashboards alike.

Every aggregator publishes the same gauges. So a figure is worked out within each, and `max` then picks
one; a sum across them would count every event twice.
"""

from dataclasses import dataclass

from rumline_core.model.events import REQUEST_STAGE, SERVER_STAGE_PREFIX


def once(promql: str, *by: str) -> str:
    """One series for each value of the labels `by`, however many aggregators there are."""
    return f"max by ({', '.join(by)}) ({promql})" if by else f"max({promql})"


@dataclass(frozen=True)
class Timings:
    level: str  # name, app, or a dimension such as release
    matchers: str
    by: tuple[str, ...] = ()
    among: str = ""  # a selector with the labels app, kind and name; only its names count

    def each(self, metric: str, *labels: str) -> str:
        return once(self._series(metric), *self.by, *labels)

    def score(self) -> str:
        return self.each("apdex_score")

    def full_score(self) -> str:
        """Of the whole wait, network included."""
        return self.each("full_apdex_score")

    def mean(self) -> str:
        """Of a name's total, which its stages add up to."""
        return once(f"sum without (stage) ({self._outer_stages()})", *self.by)

    def stage_means(self) -> str:
        """Those that stack."""
        return once(self._outer_stages(), *self.by, "stage")

    def _outer_stages(self) -> str:
        """Without the stages from Server-Timing, which lie within the request."""
        inner, request = (
            self._series("stage_mean_seconds", matcher)
            for matcher in (f'stage=~"{SERVER_STAGE_PREFIX}.*"', f'stage="{REQUEST_STAGE}"')
        )
        return f"{self._series('stage_mean_seconds')} unless ({inner} and ignoring (stage) {request})"

    def events(self) -> str:
        """APDEX's denominator."""
        return once(self._total("events", "zone"), *self.by)

    def percentile(self, rank: int) -> str:
        return once(self._series("duration_seconds", f'percentile="{rank}"'), *self.by)

    def shares(self, metric: str, label: str) -> str:
        whole = f"ignoring ({label}) group_left () ({self._total(metric, label)} > 0)"
        return once(f"{self._series(metric)} / {whole}", *self.by, label)

    def slow_share(self) -> str:
        return self._share_of_all(self._series("slow_events"))

    def failed_share(self) -> str:
        return self._share_of_all(self._total("outcome_events", "outcome", 'outcome=~"error|timeout"'))

    def _share_of_all(self, part: str) -> str:
        return once(f"{part} / {self._total('outcome_events', 'outcome')}", *self.by)

    def _total(self, metric: str, label: str, *more: str) -> str:
        return f"sum without ({label}) ({self._series(metric, *more)})"

    def _series(self, metric: str, *more: str) -> str:
        prefix = "rumline" if self.level == "name" else f"rumline_{self.level}"
        selector = f"{prefix}_{metric}{{{', '.join([self.matchers, *more])}}}"
        return f"({selector} and on (app, kind, name) {self.among})" if self.among else selector
