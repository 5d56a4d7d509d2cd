import pytest

from rumline_core.clock import parse_time_ms


@pytest.mark.parametrize(
    "text", ["2026-03-01", "20260301", "2026-03-01T01:00:00 01:00", "1772323200", "1772323200000"]
)
def test_each_spelling_of_a_time_is_the_same_moment(text):
    assert parse_time_ms(text, "from") == 1_772_323_200_000
