"""The answer to a deletion or a renaming."""

from pydantic import BaseModel


class Extent(BaseModel):
    app: str
    done: bool  # or else it was only counted
    events: int
    vitals: int
    names: list[str]  # the busiest of them, from raw rows
    notes: list[str]  # on what stays behind
