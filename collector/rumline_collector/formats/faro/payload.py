"""The fields of Faro's payload that are read. It sends the numbers among an event's attributes as text."""

from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field

from rumline_collector.formats.sdk import Message, Milliseconds

_Id = Annotated[str, Field(max_length=64)]
# Faro writes "unknown" for what the browser does not give.
_Optional = Annotated[
    Milliseconds | None, BeforeValidator(lambda value: None if value == "unknown" else value)
]
_Scalars = Annotated[
    dict[str, Any],
    AfterValidator(
        lambda sent: {key: value for key, value in sent.items() if type(value) not in (list, dict)}
    ),
]


class App(Message):
    name: Any = None
    version: Any = None
    release: Any = None
    environment: Any = None


class Context(Message):
    """The session, the page, the view or the user."""

    id: Any = None
    name: Any = None
    url: Any = None
    attributes: dict[str, Any] | None = None


class SdkMeta(Message):
    version: Any = None


class Meta(Message):
    sdk: SdkMeta = SdkMeta()
    app: App = App()
    session: Context = Context()
    page: Context = Context()
    view: Context = Context()
    user: Context = Context()


class Payload(Message):
    meta: Meta
    events: list[Any] | None = None
    measurements: list[Any] | None = None
    exceptions: list[Any] | None = None
    logs: list[Any] | None = None


class Action(Message):
    id: _Id = ""
    parent_id: _Id = ""


class Item(Message):
    """An event, a measurement, an exception or a log line."""

    timestamp: AwareDatetime
    name: str = ""
    type: str = ""
    value: Any = None
    values: _Scalars = Field(default_factory=dict)
    attributes: _Scalars = Field(default_factory=dict)
    context: _Scalars = Field(default_factory=dict)
    trace: _Scalars = Field(default_factory=dict)
    action: Action = Action()

    @property
    def at_ms(self) -> float:
        return self.timestamp.timestamp() * 1000


class Resource(Message):
    name: str
    duration: Milliseconds
    response_status: Any = None
    initiator_type: str = ""


class Navigation(Resource):
    faro_navigation_id: Annotated[_Id, Field(min_length=1)]
    faro_previous_navigation_id: _Id = "unknown"
    type: Any = None
    ttfb: Milliseconds
    response_time: Milliseconds
    fetch_time: Milliseconds
    page_load_time: Milliseconds
    dom_processing_time: Milliseconds
    document_parsing_time: _Optional = None
    redirect_time: _Optional = None
    dns_lookup_time: _Optional = None
    tcp_handshake_time: _Optional = None
    request_time: _Optional = None

    @property
    def dom_loading_ms(self) -> float | None:
        """Faro sends only differences: from fetchStart to domComplete, and from there back to domLoading."""
        if self.document_parsing_time is None:
            return None
        fetch_start_ms = self.ttfb + self.response_time - self.fetch_time
        return max(
            0, fetch_start_ms + self.page_load_time - self.dom_processing_time - self.document_parsing_time
        )


class UserAction(Message):
    user_action_name: str
    user_action_duration: Milliseconds


class RouteChange(Message):
    to_url: str
    duration: Milliseconds


class TracedRequest(BaseModel):
    duration_ns: Milliseconds


class VitalContext(BaseModel):
    navigation_entry_id: _Id = "unknown"
    navigation_type: str = "navigate"
