import pytest

from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.thinning import ThinnedTraffic
from rumline_core.clock import DAY_MS
from testkit.simulated_app import START_MS, SimulatedApp
from testkit.visitors import Population

DAY = TimeRange(START_MS, START_MS + DAY_MS)


@pytest.mark.parametrize(
    ("names", "where", "thinned"), [(20, {}, False), (5000, {}, True), (5000, {"os": "ios"}, False)]
)
def test_only_the_whole_of_an_app_with_thousands_of_labels_is_read_more_thinly(names, where, thinned):
    people = Population(0, 0.25)
    people.pages = [{"name": f"/page-{number}", "kind": "load"} for number in range(names)]
    app = SimulatedApp(people)
    read, whole = (traffic.read(DAY, [TIME], where, 30_000)[TIME] for traffic in (ThinnedTraffic(app), app))
    assert whole.sample_rate == 1
    assert (read.sample_rate < 1, len(read) < len(whole) / 2) == (thinned, thinned)
