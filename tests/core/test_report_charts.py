"""The HTML report's charts, as Chromium draws them with no network and no script."""

import math
from itertools import combinations

import pytest

from rumline_core.reports.charts import Axis, Bar, BarChart, Heatmap, Level, Marker, Plot, Point, Series
from rumline_core.reports.html import render_html
from rumline_core.reports.layout import Scale
from rumline_core.reports.model import Report, Text

HOSTILE = '</title></svg><img src=x onerror="alert(1)">\x1b'
HISTORY = Plot(
    "checkout",
    [Series([Point(x, 100 + 50 * (x >= 150) + x % 7, f"commit {x}") for x in range(300)], HOSTILE, "grey")],
    Axis(labels={x: f"2026-01-01 {x:05}" for x in range(300)}),
    Axis("ms"),
    [Level(120, "budget")],
    [Marker(x, f"a1b2c3d{x:03} 2026-03-01", tooltip=HOSTILE, until=x + 5) for x in (0, 150, 155, 294)],
)
CHARTS = [
    HISTORY,
    Plot("long", [Series([Point(x, math.sin(x / 500) * 1e6, f"run {x}") for x in range(6000)])]),
    BarChart("bars", [Bar(HOSTILE, -1, "-1"), Bar("/a/long/path" * 9, 3, "+3", "red")]),
    Heatmap("heat", ["1040", HOSTILE, "1042", "1043"], {HOSTILE: [0, 0.5, 1, None]}),
]


def page_of(*charts):
    return render_html(Report("Charts", Text("Drawn"), charts))


@pytest.mark.parametrize("width", [390, 800])
def test_labels_stay_apart_and_on_the_page_and_text_stays_text(chromium, width):
    with chromium.new_context(viewport={"width": width, "height": 800}, offline=True) as context:
        page = context.new_page()
        page.set_content(page_of(*CHARTS))
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("img").count() == 0
        plot = page.locator(".plot").first
        assert plot.locator(".marker-label").count() == 4
        boxes = [text.bounding_box() for text in plot.locator("text").locator("visible=true").all()]
        assert all(0 <= box["x"] <= width - box["width"] for box in boxes)
        for one, other in combinations(boxes, 2):
            assert any(
                one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at]
                for at, size in (("x", "width"), ("y", "height"))
            )

        point, marker = plot.locator(".point").nth(150), plot.locator(".marker").nth(1).bounding_box()
        assert point.text_content() == "commit 150"
        box = point.bounding_box()
        assert box["x"] + box["width"] / 2 == pytest.approx(marker["x"] + marker["width"] / 2, abs=1)
        assert box["y"] < plot.locator("line.level").bounding_box()["y"]
        left, right = (bar.bounding_box() for bar in page.locator(".bars rect").all())
        assert right["width"] == pytest.approx(3 * left["width"], abs=1)
        assert left["x"] + left["width"] == pytest.approx(right["x"], abs=1)


def test_a_long_series_stays_small():
    assert len(page_of(CHARTS[1])) < 100_000


@pytest.mark.parametrize(
    "values", [[], [0], [5, 5], [1e-12, 3e-12], [1e15, 1e15 + 1], [math.nan, math.inf, 2]]
)
def test_any_values_can_be_drawn(values):
    page = page_of(
        Plot("odd", [Series([Point(*point) for point in enumerate(values)], style="dots-and-line")])
    )
    assert page.count("<circle") == sum(map(math.isfinite, values))
    assert "nan" not in page


def test_ticks_are_round_and_counts_have_no_halves():
    assert list(Scale.over([0.02, 0.41]).ticks().values()) == ["0.1", "0.2", "0.3", "0.4"]
    assert list(Scale.over([1, 3]).ticks().values()) == ["1", "2", "3"]
