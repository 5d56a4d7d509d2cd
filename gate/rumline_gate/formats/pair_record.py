"""The gate's pair records. The head's samples count: the head is the build that a record was made for."""

import re

from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.formats.result import Result

_FORMAT = re.compile(r'"format"\s*:\s*"rumline-pair-record"')


def read_record(text: str, source: str) -> list[Result] | None:
    """None if it is no record. A record of a run that failed raises NotMeasuredError."""
    if not _FORMAT.search(text):
        return None
    # Only here, since pydantic takes longer to import than most tables take to read.
    from rumline_gate.pairs.record import Refusal, decode_record

    try:
        record = decode_record(text.encode(), source)
    except Refusal as error:
        raise InputError(str(error)) from None
    if record.problem:
        raise NotMeasuredError(f"{source}: the run broke off: {record.problem.reason}")
    if not any(series.head for series in record.series):
        raise NotMeasuredError(f"{source}: the record has no samples")
    return [
        Result(
            series.scenario or "page",
            series.head,
            series.unit,
            series.metric,
            series=series.key,
            commit=None if record.head.dirty else record.head.commit or None,
            time=record.created,
            higher_is_better=series.higher_is_better,
            run=None,
        )
        for series in record.series
        if series.head
    ]
