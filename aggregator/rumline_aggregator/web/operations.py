"""What a route of the API takes and gives, from which its schema is made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, get_type_hints

from pydantic import BaseModel

from rumline_aggregator.web.access import Access, GuardedRoute
from rumline_aggregator.web.parameters import Parameters


@dataclass(frozen=True)
class Operation:
    access: Access
    parameters: type[Parameters]
    answer: type[BaseModel] | str  # or the media type of an answer that has no model
    body: type[BaseModel] | None = None

    @classmethod
    def of(cls, access: Access, parameters: type[Parameters], answer: Callable[..., BaseModel]) -> Self:
        return cls(access, parameters, get_type_hints(answer)["return"])


class ApiRoute(GuardedRoute):
    """Each keyword is a method and its operation."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **operations: Operation) -> None:
        super().__init__(
            path, endpoint, **{method: operation.access for method, operation in operations.items()}
        )
        self.operations = operations
