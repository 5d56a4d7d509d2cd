"""Which stored names a pattern is given to: those that it would name if they came in a new beacon."""

from rumline_aggregator.context import Context
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_core.routes import FIXED_SEGMENTS, LEARNT_PLACEHOLDER
from rumline_core.settings.model import AppSettings
from rumline_core.store.learnt_routes import read_learnt_routes


def select_for_renaming(context: Context, app: str, pattern: str) -> Selection:
    """The site's routes apply in their order, and a pattern that is not among them comes after all."""
    site = context.settings.apps.get(app, AppSettings())
    names = [*site.routes]
    earlier = names[: names.index(pattern)] if pattern in names else [*names]
    learnt = read_learnt_routes(context.store, app)
    patterns = [route.route for route in learnt if not route.kept_from]
    if pattern in patterns and pattern not in site.routes:
        # The fixed pages that the collectors spare.
        names += [*site.names, *(route.route for route in learnt if route.kept_from)]
        earlier += patterns[: patterns.index(pattern)]
        earlier += [pattern.replace(LEARNT_PLACEHOLDER, word, 1) for word in sorted(FIXED_SEGMENTS)]
    return Selection(app=app, pattern=pattern, spared_names=tuple(names), earlier_patterns=tuple(earlier))
