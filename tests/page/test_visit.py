from rumline_aggregator.api.parameters import Parameters
from rumline_aggregator.page.overview import OVERVIEW
from rumline_aggregator.page.view import Visit
from rumline_core.clock import now_ms


def test_several_kinds_select_what_they_do_in_the_api():
    parameters = Parameters([("app", "mail"), ("kind", "load,restore"), ("name", "a,b")], OVERVIEW.known)
    visit = Visit(None, OVERVIEW, parameters, now_ms())
    assert visit.selection.filters == {"kind": ("load", "restore"), "name": ("a,b",)}
