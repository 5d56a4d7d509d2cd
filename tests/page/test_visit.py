from rumline_aggregator.context import Context
from rumline_aggregator.page.overview import OVERVIEW
from rumline_aggregator.page.view import Visit
from rumline_core.clock import now_ms
from rumline_core.settings import Settings


def test_several_kinds_select_what_they_do_in_the_api():
    parameters = OVERVIEW.parameters.parse([("app", "mail"), ("kind", "load,restore"), ("name", "a,b")])
    visit = Visit(Context(Settings(), None), OVERVIEW, parameters, now_ms())
    assert visit.selection.filters == {"kind": ("load", "restore"), "name": ("a,b",)}
