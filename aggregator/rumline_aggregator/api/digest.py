"""/api/digest"""

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.destinations import Destinations
from rumline_aggregator.notifications.digest.gathering import DigestWriter, digest_apps, gather_digest
from rumline_aggregator.notifications.digest.model import DigestsAnswer
from rumline_aggregator.notifications.digest.schedule import WEEK_MS, digest_message
from rumline_aggregator.notifications.direct import NOWHERE, send_now
from rumline_aggregator.web.parameters import RangeParameters
from rumline_core.errors import InputError
from rumline_core.schedule import span_before
from rumline_core.text import listed, quoted


class DigestParameters(RangeParameters):
    app: str | None = None


def digest(context: Context, given: DigestParameters) -> DigestsAnswer:
    return DigestsAnswer(digests=[write(str) for write in _gather(context, given)], destinations=[])


def send_digest(context: Context, given: DigestParameters) -> DigestsAnswer:
    writers, destinations = _gather(context, given), Destinations(context.settings)
    deliveries = [
        (destination, message)
        for message in map(digest_message, writers)
        for destination in destinations.of(message.app)
        if not destination.recipient.is_pager
    ]
    if writers and not deliveries:
        raise InputError(f"the server has nowhere to send a digest, which pagers do not get; {NOWHERE}")
    attempts = [send_now(destination, message) for destination, message in deliveries]
    return DigestsAnswer(digests=[write(str) for write in writers], destinations=attempts)


def _gather(context: Context, given: DigestParameters) -> list[DigestWriter]:
    start_ms, end_ms = given.range_ms(context.clock(), "7d")
    if given.since is None:
        start_ms = span_before(end_ms, given.window or WEEK_MS, context.settings.zone)
    apps = digest_apps(context, start_ms, end_ms)
    if given.app is not None and apps and given.app not in apps:
        raise InputError(
            f"the app {quoted(given.app)} has sent no events then; those that have are {listed(apps)}"
        )
    return [gather_digest(context, app, start_ms, end_ms) for app in apps if given.app in (None, app)]
