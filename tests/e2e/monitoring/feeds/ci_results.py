"""A result of each CI tool, for the simulated app."""

from rumline.demo.simulation import SIMULATED_APP
from tests.e2e.ci_results.results import RESULTS

_RESULTS = f'rumline_ci_result_timestamp_seconds{{app="{SIMULATED_APP}"}}'
READY = f"count by (instance) ({_RESULTS}) == {len(RESULTS)}"


def feed(service):
    for result in RESULTS.values():
        document = result | {"app": SIMULATED_APP}
        service.http.post(f"{service.admin_url}/api/ci/results", json=document).raise_for_status()
