"""The fields of OTLP's messages that are read. One model takes both JSON and a decoded protobuf message."""

from functools import cached_property
from typing import Annotated, Any

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Protobuf
from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, model_validator

from rumline_collector.formats.beacon import Headers, UnusableError
from rumline_collector.formats.decoding import form_number, read_json
from rumline_collector.formats.sdk import Message, parsed
from rumline_core.model.drops import Drop

PROTOBUF = b"application/x-protobuf"

# Far above what the SDKs send, so that a body of countless empty messages is refused without the work.
_MAX_RESOURCES = 100
_MAX_SCOPES = 100
_MAX_ATTRIBUTES = 256
_MAX_EVENTS = 128


def _scalar(value: Any) -> Any:
    """From an AnyValue. Lists, maps and bytes are never read."""
    if isinstance(value, AnyValue):
        kind = value.WhichOneof("value")
        return (
            getattr(value, kind)
            if kind in ("string_value", "bool_value", "int_value", "double_value")
            else None
        )
    for kind, content in value.items() if type(value) is dict else ():
        # JSON may have a number as text, since not all 64-bit ones fit a double.
        if kind in ("intValue", "doubleValue") and type(content) is str:
            content = form_number(content)
            return (
                int(content)
                if kind == "intValue" and type(content) is float and content.is_integer()
                else content
            )
        if kind in ("stringValue", "boolValue", "intValue", "doubleValue") and isinstance(
            content, str | int | float
        ):
            return content
    return None


def _hexadecimal(value: Any) -> Any:
    return value.hex() if type(value) is bytes else value.lower() if type(value) is str else value


_Scalar = Annotated[Any, BeforeValidator(_scalar)]
_Nanoseconds = Annotated[int, Field(ge=0, lt=1 << 64)]


class _Message(Message):
    model_config = ConfigDict(from_attributes=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        """In protobuf's JSON a null is a field left out."""
        if type(value) is dict and None in value.values():
            return {key: content for key, content in value.items() if content is not None}
        return value


class _Attribute(_Message):
    key: str = ""
    value: _Scalar = None


class _Attributed(_Message):
    attributes: Annotated[tuple[_Attribute, ...], Field(max_length=_MAX_ATTRIBUTES)] = ()

    @cached_property
    def values(self) -> dict[str, Any]:
        return {
            attribute.key: attribute.value for attribute in self.attributes if attribute.value is not None
        }


class _Name(_Message):
    name: str = ""


class _Scope(_Name):
    version: str = ""


class ScopeItems(_Message):
    scope: _Scope = _Scope()
    # Each is read on its own, so that a bad one costs only itself.
    items: Annotated[
        tuple[Any, ...], Field(validation_alias=AliasChoices("spans", "logRecords", "log_records"))
    ] = ()


class ResourceItems(_Message):
    resource: _Attributed = _Attributed()
    scopes: Annotated[
        tuple[ScopeItems, ...],
        Field(
            max_length=_MAX_SCOPES,
            validation_alias=AliasChoices("scopeSpans", "scope_spans", "scopeLogs", "scope_logs"),
        ),
    ] = ()


class _Request(_Message):
    resources: Annotated[
        tuple[ResourceItems, ...],
        Field(
            max_length=_MAX_RESOURCES,
            validation_alias=AliasChoices("resourceSpans", "resource_spans", "resourceLogs", "resource_logs"),
        ),
    ] = ()


class _Event(_Name):
    time_unix_nano: _Nanoseconds = 0


class _Status(_Message):
    code: int = 0


class SentSpan(_Attributed):
    trace_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$"), BeforeValidator(_hexadecimal)]
    span_id: Annotated[str, Field(pattern="^[0-9a-f]{16}$"), BeforeValidator(_hexadecimal)]
    parent_span_id: Annotated[str, Field(pattern="^([0-9a-f]{16})?$"), BeforeValidator(_hexadecimal)] = ""
    name: str = ""
    kind: int = 0
    flags: int = 0
    start_time_unix_nano: Annotated[_Nanoseconds, Field(gt=0)]
    end_time_unix_nano: _Nanoseconds
    status: _Status = _Status()
    events: Annotated[tuple[_Event, ...], Field(max_length=_MAX_EVENTS)] = ()


class SentLog(_Attributed):
    time_unix_nano: _Nanoseconds = 0
    observed_time_unix_nano: _Nanoseconds = 0
    event_name: str = ""
    body: _Scalar = None


def is_protobuf(headers: Headers) -> bool:
    return b"protobuf" in headers.get(b"content-type", b"").lower()


def read_resources(request: type[Protobuf], body: bytes, headers: Headers) -> tuple[ResourceItems, ...]:
    if not is_protobuf(headers):
        document = read_json(body)
        if type(document) is not dict:
            raise UnusableError(Drop.MALFORMED, "an OTLP request must be a JSON object")
        return parsed(_Request, document, "the request").resources
    try:
        return parsed(_Request, request.FromString(body), "the request").resources
    except DecodeError:
        raise UnusableError(Drop.MALFORMED, f"the body is not a valid {request.DESCRIPTOR.name}") from None
