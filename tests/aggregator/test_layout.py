"""Only query/, rollups/ and store/ name the raw tables. All else reads through the planner."""

import ast
import re

import pytest

from rumline_core.model.datasets import DATASETS
from testkit.shared import ROOT

PACKAGES = ("aggregator", "cli", "collector", "core", "gate")
ALLOWED_FOLDERS = {"query", "rollups", "store"}
_TABLES = "|".join(
    ["vital_reports", *(name for dataset in DATASETS for name in (dataset.table, dataset.sample))]
)
# A table by its name, or by the field of a dataset that holds it.
_RAW_SQL = re.compile(
    rf"\b(FROM|JOIN|INTO|TABLE)\s+(({_TABLES})\b|\{{[^{{}}]*\.(table|sample)\}})|\.raw_rows\(bind"
)


def names_raw_table(source):
    return bool(_RAW_SQL.search(ast.unparse(ast.parse(source))))


@pytest.mark.parametrize(
    "source",
    [
        "store.query('SELECT 1 ' 'FROM events')",
        "f'SELECT count() FROM {query.dataset.table}'",
        "f'INSERT INTO {dataset.sample}'",
        "query.raw_rows(bind)",
    ],
)
def test_the_search_finds_each_way_to_name_one(source):
    assert names_raw_table(source)


def test_no_other_code_names_a_raw_table():
    files = [path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    texts = {path: (ROOT / path).read_text() for path in files}
    naming = [
        path
        for path, text in texts.items()
        if re.search("FROM|INTO|TABLE|raw_rows", text) and names_raw_table(text)
    ]
    assert [str(path) for path in naming if not ALLOWED_FOLDERS & set(path.parts)] == []
    assert naming
