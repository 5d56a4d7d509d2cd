"""How values and times reach SQL."""

from typing import Any


class Bindings:
    """The parameters of one statement. Calling it binds a value and gives its placeholder."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}

    def __call__(self, value: Any, sql_type: str) -> str:
        name = f"p{len(self.values)}"
        self.values[name] = value
        return f"{{{name}:{sql_type}}}"


def between(start_ms: int, end_ms: int) -> str:
    return f"(time >= {moment(start_ms)} AND time < {moment(end_ms)})"


def moment(time_ms: int) -> str:
    return f"fromUnixTimestamp64Milli(toInt64({time_ms:d}), 'UTC')"
