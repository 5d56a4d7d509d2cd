"""Every setting, with its default and its valid range."""

import ipaddress
import json
import re
import socket
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, parse_span_ms
from rumline_core.model.dimensions import KINDS, TAG_KEY
from rumline_core.routes import check_pattern
from rumline_core.schedule import WeeklyTime
from rumline_core.settings.budgets import Budget

DEFAULT_T_MS = {"transition": 500.0, "restore": 500.0, "interaction": 500.0, "load": 2000.0}
DEFAULT_TARGET = 0.9


def _listed(value: Any) -> Any:
    """A list in an environment variable is JSON or separated by commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [item.strip() for item in value.split(",") if item.strip()]


def _for_each_kind(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith("{"):  # from an environment variable
        value = json.loads(value)
    if not isinstance(value, dict):
        return dict.fromkeys(KINDS, value)
    # An interaction is held to a transition's T unless it has one of its own.
    if "transition" in value and "interaction" not in value:
        return value | {"interaction": value["transition"]}
    return value


def _not_a_switch(value: Any) -> Any:
    """Pydantic would read true as 1, and `requests_per_second = true` would refuse nearly every beacon."""
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _trimmed(value: Any) -> Any:
    """A token read from a file ends in a line break, which no header can carry."""
    return value.strip() if isinstance(value, str) else value


def _origin(value: str) -> str:
    origin = value.lower().removesuffix("/")
    if not re.fullmatch(r"\*|null|[a-z][a-z0-9+.-]*://(\*\.)?[^/?#*@\s]+(:\*)?", origin):
        raise ValueError("an origin is a scheme and a host, such as https://example.com, with no path")
    # Browsers leave the default port out.
    return re.sub(r"^(https://.+):443$|^(http://.+):80$", r"\1\2", origin)


def _tag_key(key: str) -> str:
    if not TAG_KEY.fullmatch(key):
        raise ValueError(
            "a tag's key is a letter and up to 63 more letters, digits, dots, dashes or underscores"
        )
    return key


def _trace_url(value: str) -> str:
    """The id comes from a visitor, so it may not be part of the host."""
    if not re.fullmatch(r"https?://[^\s/?#{}\\]+[/?#]\S*\{trace\}\S*", value):
        raise ValueError("expected a URL with {trace} after its host: https://example.com/trace/{trace}")
    return value


def _urls(value: Any) -> Any:
    """As `_listed`, but a URL may hold commas of its own."""
    if isinstance(value, str) and not value.lstrip().startswith("["):
        return re.split(r"[\s,]+(?=[A-Za-z][A-Za-z0-9+]*://)", value.strip())
    return _listed(value)


def _notify_url(secret: SecretStr) -> SecretStr:
    url = secret.get_secret_value().strip()
    try:
        parts = urlsplit(url)
        is_web = parts.scheme.rpartition("+")[2] in ("http", "https")
        valid = not is_web or (bool(parts.hostname) and parts.port != 0)
    except ValueError:  # its message can quote part of the URL
        valid = False
    if not valid or not re.match(r"[A-Za-z][A-Za-z0-9+]*://", url):
        raise ValueError("expected a webhook, such as https://example.com/hook, or a URL that Apprise knows")
    return SecretStr(url)


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("expected a time zone such as Europe/Berlin or UTC") from None
    return name


def _weekly_time(text: str) -> str:
    WeeklyTime.parse(text)
    return text


def _window(value: str) -> str:
    parse_span_ms(value, "a window")
    return value


_Whole = Annotated[int, BeforeValidator(_not_a_switch)]
_Number = Annotated[float, BeforeValidator(_not_a_switch)]
Port = Annotated[_Whole, Field(ge=0, le=65535)]
Count = Annotated[_Whole, Field(ge=1, lt=1 << 32)]  # some reach SQL as UInt32
Positive = Annotated[_Number, Field(gt=0, allow_inf_nan=False)]
Thresholds = Annotated[
    dict[Literal["transition", "load", "restore", "interaction"], Positive], BeforeValidator(_for_each_kind)
]
Listed = BeforeValidator(_listed)
_NotifyUrls = Annotated[tuple[Annotated[SecretStr, AfterValidator(_notify_url)], ...], BeforeValidator(_urls)]
Token = Annotated[SecretStr, Field(min_length=1), BeforeValidator(_trimmed)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Limits(_Section):
    body_bytes: Annotated[_Whole, Field(ge=256, le=8 << 20)] = 64 << 10
    sdk_body_bytes: Annotated[_Whole, Field(ge=256, le=8 << 20)] = 1 << 20
    body_seconds: Positive = 10
    events_per_beacon: Count = 200
    stages_per_event: Count = 32
    targets_per_event: Count = 5
    target_length: Count = 200
    tag_keys: Count = 8
    tag_values: Count = 1000
    label_length: Count = 64
    name_length: Count = 200
    duration_ms: Annotated[_Whole, Field(ge=1, le=DAY_MS)] = 10 * MINUTE_MS
    age_ms: Annotated[_Whole, Field(ge=0, le=400 * DAY_MS)] = HOUR_MS
    apps: Count = 20
    requests_per_second: Annotated[_Whole, Field(ge=0)] = 200
    names_per_app: Count = 200
    stages_per_name: Count = 16
    releases_per_app: Count = 20
    countries_per_app: Count = 30
    exported_tag_values: Count = 20
    series: Count = 100_000
    spool_bytes: Annotated[_Whole, Field(ge=1024)] = 1 << 30
    query_seconds: Positive = 20
    query_memory_bytes: Annotated[_Whole, Field(ge=1 << 20)] = 400 << 20
    exact_events: Annotated[_Whole, Field(ge=0)] = 250_000
    sample_above_millions: Positive = 3


class NameSettings(_Section):
    t_ms: Thresholds = {}


class AppSettings(_Section):
    origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()
    t_ms: Thresholds = {}
    target: Annotated[_Number, Field(gt=0, lt=1)] = DEFAULT_TARGET
    names: dict[str, NameSettings] = {}
    routes: tuple[Annotated[str, AfterValidator(check_pattern)], ...] = ()
    learn_routes: bool | None = None  # by default, as the general setting says
    tags: tuple[Annotated[str, AfterValidator(_tag_key)], ...] | None = None
    notify: _NotifyUrls | None = None  # in place of the general list
    budgets: Annotated[tuple[Budget, ...], Field(max_length=100)] = ()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        extra="forbid", frozen=True, env_prefix="RUMLINE_", env_nested_delimiter="__", env_ignore_empty=True
    )

    data_dir: Path = Path("rumline-data")
    host: str = "0.0.0.0"
    port: Port = 8470
    public_url: Annotated[str, Field(pattern=r"^https?://[^\s\"<>?#]+$")] | None = None
    admin_host: str = "127.0.0.1"
    admin_port: Port = 8471
    admin_url: Annotated[str, Field(pattern=r"^https?://[^\s\"<>|?#@]+$")] | None = None
    admin_token: Token | None = None
    read_token: Token | None = None
    push_token: Token | None = None
    auth_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] | None = None
    admin_no_token: bool = False
    workers: Annotated[_Whole, Field(ge=1, le=256)] = 1

    clickhouse: SecretStr | None = None
    clickhouse_password: SecretStr | None = None
    clickhouse_ca_file: Path | None = None
    cluster: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] | None = None
    raw_days: Annotated[_Whole, Field(ge=1, le=36500)] = 30
    rollup_months: Annotated[_Whole, Field(ge=1, le=1200)] = 13

    merge_trailing_slash: bool = False
    learn_routes: bool = True
    keep_bots: bool = False
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, Listed] = ()
    address_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] = "X-Forwarded-For"
    country_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] | None = None
    geoip_file: Path | None = None

    refresh: Annotated[_Number, Field(ge=0.1, le=3600)] = 10
    windows: Annotated[
        tuple[Annotated[str, AfterValidator(_window)], ...], NoDecode, Listed, Field(min_length=1)
    ] = ("5m", "1h")
    t_ms: Annotated[Thresholds, NoDecode] = {}
    bands_ms: Annotated[tuple[Count, ...], NoDecode, Listed, Field(min_length=1, max_length=20)] = (
        100,
        300,
        1000,
    )
    slow_ms: Count = 2000
    export_tags: Annotated[tuple[Annotated[str, AfterValidator(_tag_key)], ...], NoDecode, Listed] = ()
    trace_url: Annotated[str, AfterValidator(_trace_url)] | None = None
    notify: Annotated[_NotifyUrls, NoDecode] = ()
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    digest: Annotated[str, AfterValidator(_weekly_time)] | None = None
    incident_days: Annotated[_Whole, Field(ge=1, le=36500)] = 400

    limits: Limits = Limits()
    apps: dict[str, AppSettings] = {}

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # load_settings merges the sources itself, so that an error can say where a value came from.
        return (init_settings,)

    @field_validator("bands_ms")
    @classmethod
    def _rising(cls, edges: tuple[int, ...]) -> tuple[int, ...]:
        if list(edges) != sorted(set(edges)):
            raise ValueError("the edges must rise")
        return edges

    @field_validator("windows", "export_tags")
    @classmethod
    def _distinct(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(values))

    @field_validator("clickhouse")
    @classmethod
    def _http_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        try:
            parts = urlsplit(url.get_secret_value())
            valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
            valid = valid and not parts.query and not parts.fragment
            valid = valid and bool(re.fullmatch(r"/?([A-Za-z_][A-Za-z0-9_]*/?)?", parts.path))
        except ValueError:  # its message can quote part of a password
            valid = False
        if not valid:
            raise ValueError(
                "expected http(s)://[user[:password]@]host[:port][/database], with special characters "
                "in the password percent-encoded"
            )
        return url

    @field_validator("clickhouse_ca_file", "geoip_file")
    @classmethod
    def _existing(cls, path: Path | None) -> Path | None:
        if path is not None and not path.is_file():
            raise ValueError("there is no such file")
        return path

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        tokens = [token for token in (self.admin_token, self.read_token, self.push_token) if token]
        if len(set(tokens)) < len(tokens):
            raise ValueError("admin_token, read_token and push_token must differ from each other")
        if self.auth_header and not self.trusted_proxies:
            raise ValueError("auth_header is believed only from trusted_proxies: set that too")
        if self.cluster and not self.clickhouse:
            raise ValueError("cluster needs a ClickHouse server: set clickhouse too")
        for app, section in self.apps.items():
            if any(len(route) > self.limits.name_length for route in section.routes):
                raise ValueError(f"a route of the app {app} is longer than limits.name_length")
        if self.raw_days > self.rollup_months * 31:
            raise ValueError("raw_days must not be longer than rollup_months")
        return self

    @property
    def spool_dir(self) -> Path:
        return self.data_dir / "spool"

    @property
    def damaged_dir(self) -> Path:
        return self.data_dir / "damaged"

    @property
    def readers_sign_in(self) -> bool:
        return bool(self.admin_token or self.read_token or self.auth_header)

    @property
    def admin_on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.admin_host).is_loopback
        except ValueError:
            return self.admin_host == "localhost"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def trace_link(self, trace: str | None) -> str | None:
        """`trace` is a stored id, which is only hex digits."""
        return self.trace_url.replace("{trace}", trace) if self.trace_url and trace else None

    def admin_address(self, bound_port: int | None = None) -> str:
        """Where people open the page, for links. `bound_port` is the one that a port of 0 turned into."""
        host = socket.gethostname() if self.admin_host in ("0.0.0.0", "::") else self.admin_host
        direct = f"http://{f'[{host}]' if ':' in host else host}:{bound_port or self.admin_port}"
        return (self.admin_url or direct).rstrip("/")

    def learns_routes(self, app: str) -> bool:
        chosen = self.apps[app].learn_routes if app in self.apps else None
        return self.learn_routes if chosen is None else chosen

    def target(self, app: str) -> float:
        return self.apps[app].target if app in self.apps else DEFAULT_TARGET
