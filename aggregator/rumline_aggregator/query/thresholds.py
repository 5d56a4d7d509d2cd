"""APDEX's T for each event. It is applied when reading, so changing it re-scores history."""

from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import KINDS
from rumline_core.settings import Settings
from rumline_core.settings.model import DEFAULT_T_MS


def threshold_ms(settings: Settings, app: str | None, kind: str, name: str | None = None) -> float:
    """The name's own T, else the app's, else the general one."""
    levels = [settings.t_ms]
    if app in settings.apps:
        own = settings.apps[app]
        levels = [*([own.names[name].t_ms] if name in own.names else []), own.t_ms, *levels]
    given = (t_ms for level in levels for its_kind, t_ms in level.items() if its_kind == kind)
    return next(given, DEFAULT_T_MS[kind])


def threshold_sql(settings: Settings, bind: Bindings) -> str:
    """An expression over the columns app, kind and name."""
    apps = settings.apps.items()
    levels = {
        "toString(kind)": {kind: threshold_ms(settings, None, kind) for kind in KINDS},
        "concat(toString(kind), ' ', app)": {
            f"{kind} {app}": t_ms for app, own in apps for kind, t_ms in own.t_ms.items()
        },
        "concat(toString(kind), ' ', toString(lengthUTF8(app)), ' ', app, name)": {
            f"{kind} {len(app)} {app}{name}": t_ms
            for app, own in apps
            for name, named in own.names.items()
            for kind, t_ms in named.t_ms.items()
        },
    }
    sql = "toFloat64(0)"
    for key, values in levels.items():
        if values:
            keys, limits = bind(list(values), "Array(String)"), bind(list(values.values()), "Array(Float64)")
            sql = f"transform({key}, {keys}, {limits}, {sql})"
    return sql
