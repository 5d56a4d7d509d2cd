"""What every answer is built from. A model both writes its JSON and reads it back, so clients use it too."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from rumline_core.clock import format_time, parse_time_ms


def rounded(digits: int) -> PlainSerializer:
    """Adding zero turns -0.0 into 0.0."""
    return PlainSerializer(lambda number: round(number, digits) + 0.0, float)


def spelt(name: str, **options: Any) -> Any:
    """A field that has another name in JSON."""
    return Field(validation_alias=name, serialization_alias=name, **options)


def _time_ms(time: object) -> object:
    return parse_time_ms(time, "time") if isinstance(time, str) else time


Time = Annotated[
    int, BeforeValidator(_time_ms), PlainSerializer(format_time, str, when_used="json-unless-none")
]
Milliseconds = Annotated[float, rounded(3)]
Share = Annotated[float, rounded(4)]


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, populate_by_name=True)

    def as_json(self) -> dict[str, Any]:
        """A field that has a default is left out while it holds it."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
