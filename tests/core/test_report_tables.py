"""Tables in an HTML report."""

import pytest

from rumline_core.reports.html import render_html
from rumline_core.reports.model import Column, Report, Table, Text


@pytest.mark.parametrize(
    ("rows", "stacks"),
    [
        ([], False),
        ([("a", "b", "c")], False),
        ([("a", "b", Text("request 847, template 116, paint 88"))], True),
    ],
)
def test_on_a_phone_a_table_with_long_texts_is_stacked_and_not_cut_off(rows, stacks):
    html = render_html(Report("Report", Text("Headline"), [Table([Column(name) for name in "xyz"], rows)]))
    assert ('class="table stacks"' in html) == stacks
