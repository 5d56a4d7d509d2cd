"""Every dashboard, and the file that holds it."""

from collections.abc import Callable
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source.audiences import audiences
from grafana.source.ci_results import ci_results
from grafana.source.drilldown import drilldown
from grafana.source.overview import overview
from grafana.source.pipeline import pipeline
from grafana.source.vitals import vitals

DIRECTORY = Path(__file__).parents[1] / "dashboards"
DASHBOARDS: tuple[Callable[[], Dashboard], ...] = (
    overview,
    drilldown,
    audiences,
    vitals,
    ci_results,
    pipeline,
)


def dashboard_files() -> dict[str, str]:
    encoder = JSONEncoder(sort_keys=True, indent=2)
    built = [build() for build in DASHBOARDS]
    return {f"{dashboard.uid}.json": encoder.encode(dashboard) + "\n" for dashboard in built}
