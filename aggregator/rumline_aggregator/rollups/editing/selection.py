"""Which of an app's rows are deleted or renamed, as conditions that hold none of the deleted text."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from rumline_aggregator.query.sql import between
from rumline_core.clock import LATEST_MS
from rumline_core.model.datasets import DATASETS, TIMINGS, Dataset
from rumline_core.routes import REST, Routes, pattern_segments
from rumline_core.store.mutations import is_one_of, literal

# The parts of a name, as `split_name` gives them.
_PAGE = "splitByString(' > ', toString(name))[1]"
_ORIGIN = f"extract({_PAGE}, '^[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*')"
_PATH = f"substring({_PAGE}, length({_ORIGIN}) + 1)"
_CONTROL = f"substring(toString(name), length({_PAGE}) + 1)"
_STEM = f"replaceRegexpOne({_PATH}, '/+$', '')"


class Selection(BaseModel, frozen=True):
    """It is stored in the journal as JSON, so its fields keep their names."""

    app: str
    filters: dict[str, tuple[str, ...]] = {}
    start_ms: int = 0
    end_ms: int = LATEST_MS
    pattern: str | None = None  # the names that match it are given it as their name, and nothing is deleted
    spared_names: tuple[str, ...] = ()  # although they match
    earlier_patterns: tuple[str, ...] = ()  # what matches one of these is spared too

    @property
    def is_whole_app(self) -> bool:
        return self == Selection(app=self.app)

    @property
    def datasets(self) -> list[Dataset]:
        """A filter on what a dataset lacks, such as the kind of a vital, selects none of it."""
        return [dataset for dataset in DATASETS if all(map(dataset.has, self.filters))]

    @property
    def of_app(self) -> str:
        return is_one_of("app", [self.app])

    @property
    def of_app_in_range(self) -> str:
        """For a raw table."""
        return f"{self.of_app} AND {between(self.start_ms, self.end_ms)}"

    def raw_rows(self, dataset: Dataset) -> str:
        columns = {name: dataset.dimension(name).sql for name in self.filters}
        return f"{self.of_app_in_range} AND {self.matches(columns)}"

    def matches(self, columns: Mapping[str, str]) -> str:
        """The condition on everything but app and time. `columns` has the expression of each filter."""
        if self.pattern:
            return f"({self.has_pattern} AND {_PATH} != {literal(self.pattern)})"
        conditions = (is_one_of(columns[name], values) for name, values in self.filters.items())
        return f"({' AND '.join(conditions) or 1})"

    @property
    def has_pattern(self) -> str:
        """Also true of a name that is the pattern already."""
        assert self.pattern
        spared = f"{is_one_of(_PATH, self.spared_names)} OR {_matches_any(self.earlier_patterns)}"
        renamed = f"{_PATH} != '' AND {_matches_any([self.pattern])} AND NOT ({spared})"
        return f"({_PATH} = {literal(self.pattern)} OR {renamed})"

    @property
    def new_name_sql(self) -> str:
        assert self.pattern
        return f"concat({_ORIGIN}, {literal(self.pattern)}, {self._replace_path_sql(_CONTROL)})"

    def renaming_sql(self, dataset: Dataset) -> str:
        """The assignments for a raw row. Its document and its targets may repeat the page's path."""
        renamed = f"address -> {self._replace_path_sql('toString(address)')}"
        document = f", document = arrayMap({renamed}, [document])[1]" if dataset is TIMINGS else ""
        return f"name = {self.new_name_sql}, targets = arrayMap({renamed}, targets){document}"

    def new_name(self, name: str) -> str:
        assert self.pattern
        return Routes([self.pattern]).rename(name)

    def _replace_path_sql(self, text: str) -> str:
        """As `replace_path` does it."""
        replaced = f"replaceAll(concat({text}, '/'), concat({_STEM}, '/'), {literal(f'{self.pattern}/')})"
        return f"if({_STEM} = '', {text}, left({replaced}, -1))"


def _matches_any(patterns: Sequence[str]) -> str:
    either = "|".join(map(_regex, patterns))
    return f"match({_PATH}, {literal(f'(?s)^({either})$')})" if patterns else "0"


def _regex(pattern: str) -> str:
    """By the rule of `Routes`: a placeholder is one segment, and slashes may be doubled or end the path."""
    segments = pattern_segments(pattern)
    rest = "(/.*)?" if segments[-1:] == [REST] else "/*"
    fixed = ("[^/]+" if s.startswith(":") else re.escape(s) for s in segments if s != REST)
    return "".join(f"/+{segment}" for segment in fixed) + rest
