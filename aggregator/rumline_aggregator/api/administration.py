"""The routes that delete, rename and back up what is stored, and the one that accepts the clock."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Annotated

from anyio import CancelScope, to_thread
from pydantic import AfterValidator, Field
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from rumline_aggregator.backup import MEDIA_TYPE, stream_backup
from rumline_aggregator.context import Context
from rumline_aggregator.deletion.eraser import erase, measure
from rumline_aggregator.deletion.extent import Extent
from rumline_aggregator.deletion.renaming import select_for_renaming
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.status import ClockStatus
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Flag, Parameters, QueryParameters
from rumline_aggregator.web.responses import json_response
from rumline_core.clock import LATEST_MS
from rumline_core.errors import InputError
from rumline_core.routes import check_pattern
from rumline_core.store.trusted_time import write_clock

# A year, a month, an hour or a minute. Read as Unix time, `from=2026` would select everything since 1970.
_DATE_WITHOUT_DASHES = re.compile(r"20\d\d((0[1-9]|1[0-2])(\d{4}|\d{6})?)?")


class DeletionParameters(QueryParameters):
    dry_run: Flag = False


class RenamingParameters(Parameters):
    app: str
    pattern: Annotated[str, AfterValidator(check_pattern)] = Field(
        description="a path such as /users/:name or /files/*"
    )
    dry_run: Flag = False


def administration_routes(context: Context) -> list[ApiRoute]:
    """They take no place in the queue of queries, since each may run for minutes."""

    def in_thread(
        answer: Callable[[Context, list[tuple[str, str]]], object],
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            return json_response(await to_thread.run_sync(answer, context, await _pairs(request)))

        return endpoint

    async def backup(request: Request) -> Response:
        Parameters.parse(await _pairs(request))
        return await _backup(context)

    return [
        ApiRoute(
            "/api/events",
            in_thread(delete_events),
            DELETE=Operation(Access.ADMIN, DeletionParameters, Extent),
        ),
        ApiRoute("/api/rename", in_thread(rename), POST=Operation(Access.ADMIN, RenamingParameters, Extent)),
        ApiRoute("/api/backup", backup, POST=Operation(Access.ADMIN, Parameters, MEDIA_TYPE)),
        ApiRoute(
            "/api/clock/accept",
            in_thread(accept_clock),
            POST=Operation(Access.ADMIN, Parameters, ClockStatus),
        ),
    ]


def delete_events(context: Context, pairs: list[tuple[str, str]]) -> Extent:
    # Elsewhere an empty value counts as not given. Here an unset variable in a script would remove the app.
    if empty := next((name for name, value in pairs if not value), None):
        raise InputError(f"{empty} is empty, and a deletion takes no empty parameter")
    for name, value in pairs:
        if name in ("from", "to") and _DATE_WITHOUT_DASHES.fullmatch(value):
            raise InputError(f"{name} could be a date or Unix time; write it like 2026-03-01T12:00:00Z")
    given = DeletionParameters.parse(pairs)
    start_ms, end_ms = 0, LATEST_MS
    if given.has_range:
        # With only `from` it has no end, since a wrong clock can have dated events in the future.
        now_ms = context.clock() if given.since is None else LATEST_MS
        start_ms, end_ms = given.range_ms(now_ms, default_window="99999d")
        end_ms = min(end_ms, LATEST_MS - 1)  # so that no range removes the whole app
    selection = Selection(app=given.app, filters=given.filters, start_ms=start_ms, end_ms=end_ms)
    return _carry_out(context, selection, given.dry_run)


def rename(context: Context, pairs: list[tuple[str, str]]) -> Extent:
    given = RenamingParameters.parse(pairs)
    if len(given.pattern) > context.settings.limits.name_length:
        raise InputError("the pattern is longer than limits.name_length")
    return _carry_out(context, select_for_renaming(context, given.app, given.pattern), given.dry_run)


def accept_clock(context: Context, pairs: list[tuple[str, str]]) -> ClockStatus:
    Parameters.parse(pairs)
    watch = context.clock_watch
    watch.accept()
    write_clock(context.store, watch.state)
    return ClockStatus(offset_ms=watch.state.offset_ms, jumps=watch.jumps)


async def _pairs(request: Request) -> list[tuple[str, str]]:
    """If a filter or `dry_run` in the body were ignored, the whole app would go."""
    async for chunk in request.stream():
        if chunk:
            raise InputError("this route takes no body; give its parameters in the query string")
    return request.query_params.multi_items()


def _carry_out(context: Context, selection: Selection, dry_run: bool) -> Extent:
    if not dry_run:
        return erase(context, selection)
    context.upkeep.store_spool()  # or a count could leave out events that the deletion then takes
    return measure(context, selection)


async def _backup(context: Context) -> Response:
    spool_dir = context.settings.spool_dir if context.local_health else None
    chunks = stream_backup(context.store, spool_dir, context.clock())
    # Read before the status is sent. A later failure breaks the connection, which clients notice.
    first = await to_thread.run_sync(next, chunks)

    async def body() -> AsyncIterator[bytes]:
        chunk: bytes | None = first
        try:
            while chunk is not None:
                yield chunk
                chunk = await to_thread.run_sync(lambda: next(chunks, None))
        finally:
            with CancelScope(shield=True):
                await to_thread.run_sync(chunks.close)

    # Naming an encoding keeps the middleware from compressing it again.
    return StreamingResponse(
        body(), 200, {"content-encoding": "identity", "cache-control": "no-store"}, MEDIA_TYPE
    )
