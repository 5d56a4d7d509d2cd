"""How a report says which events it is about."""

from collections.abc import Mapping, Sequence


def selection(app: str, filters: Mapping[str, Sequence[str]]) -> str:
    """Such as "shop, where os=ios and country=DE or FR"."""
    conditions = " and ".join(f"{name}={' or '.join(values)}" for name, values in filters.items())
    return f"{app}, where {conditions}" if conditions else app
