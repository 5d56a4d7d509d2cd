"""APDEX's T for each event. It is applied when reading, so changing it re-scores history."""

from collections.abc import Collection

from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import KINDS
from rumline_core.settings import AppSettings, Settings
from rumline_core.settings.model import DEFAULT_T_MS


def threshold_ms(settings: Settings, app: str | None, kind: str, name: str | None = None) -> float:
    """The name's own T, else the app's, else the general one."""
    levels = [settings.t_ms]
    if app in settings.apps:
        section = settings.apps[app]
        levels = [*([section.names[name].t_ms] if name in section.names else []), section.t_ms, *levels]
    given = (t_ms for level in levels for its_kind, t_ms in level.items() if its_kind == kind)
    return next(given, DEFAULT_T_MS[kind])


def threshold_columns(settings: Settings, apps: Collection[str] | None) -> tuple[str, ...]:
    """The columns, besides app, that `threshold_sql` reads for these apps. None is every app."""
    by_name = any(section.names for section in _sections(settings, apps).values())
    return ("kind", "name") if by_name else ("kind",)


def threshold_sql(settings: Settings, apps: Collection[str] | None, bind: Bindings) -> str:
    """An expression for the T of a row of one of these apps."""
    sections = _sections(settings, apps).items()
    levels = {
        "toString(kind)": {kind: threshold_ms(settings, None, kind) for kind in KINDS},
        "concat(toString(kind), ' ', app)": {
            f"{kind} {app}": t_ms for app, section in sections for kind, t_ms in section.t_ms.items()
        },
        "concat(toString(kind), ' ', toString(lengthUTF8(app)), ' ', app, name)": {
            f"{kind} {len(app)} {app}{name}": t_ms
            for app, section in sections
            for name, named in section.names.items()
            for kind, t_ms in named.t_ms.items()
        },
    }
    sql = "toFloat64(0)"
    for key, values in levels.items():
        if values:
            keys, limits = bind(list(values), "Array(String)"), bind(list(values.values()), "Array(Float64)")
            sql = f"transform({key}, {keys}, {limits}, {sql})"
    return sql


def _sections(settings: Settings, apps: Collection[str] | None) -> dict[str, AppSettings]:
    return {app: section for app, section in settings.apps.items() if apps is None or app in apps}
