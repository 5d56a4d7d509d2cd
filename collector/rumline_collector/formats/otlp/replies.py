"""The replies that the OTLP specification asks for, in the encoding of the request."""

from collections.abc import Callable, Sequence

import orjson
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsPartialSuccess,
    ExportLogsServiceResponse,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceResponse,
)

from rumline_collector.formats.beacon import Beacon, Headers, Replies, Reply
from rumline_collector.formats.otlp.messages import PROTOBUF, is_protobuf

_JSON = b"application/json"


class _OtlpReplies(Replies):
    def __init__(self, partial_success: Callable[[int, str], Message]) -> None:
        self._partial_success = partial_success

    def accepted(self, beacons: Sequence[Beacon], headers: Headers) -> Reply:
        problem = next((beacon.problem for beacon in beacons if beacon.problem), None)
        if problem is None:
            return Reply(200, b"", PROTOBUF) if is_protobuf(headers) else Reply(200, b"{}", _JSON)
        response = self._partial_success(sum(beacon.rejected for beacon in beacons), problem)
        if is_protobuf(headers):
            return Reply(200, response.SerializeToString(), PROTOBUF)
        return Reply(200, orjson.dumps(MessageToDict(response)), _JSON)

    def refused(self, status: int, cause: str, headers: Headers) -> Reply:
        """A google.rpc.Status, whose code may be left out."""
        if is_protobuf(headers):
            # Its message is field 2, as here, so its own package is not needed.
            return Reply(status, ExportTracePartialSuccess(error_message=cause).SerializeToString(), PROTOBUF)
        return Reply(status, orjson.dumps({"message": cause}), _JSON)


TRACE_REPLIES = _OtlpReplies(
    lambda count, cause: ExportTraceServiceResponse(
        partial_success=ExportTracePartialSuccess(rejected_spans=count, error_message=cause)
    )
)
LOG_REPLIES = _OtlpReplies(
    lambda count, cause: ExportLogsServiceResponse(
        partial_success=ExportLogsPartialSuccess(rejected_log_records=count, error_message=cause)
    )
)
