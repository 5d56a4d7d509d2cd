import pytest

from rumline_core.model.apdex import Apdex


@pytest.mark.parametrize(
    ("counts", "shown", "rating"),
    [
        ((2650, 2435, 15), "0.76 [0.3]", "Fair"),
        ((845, 0, 155), "0.85 [0.3]", "Good"),
        ((8449, 0, 1551), "0.84 [0.3]", "Fair"),
        ((93, 1, 6), "0.94 [0.3]", "Excellent"),
        ((0, 99, 0), "0.50 [0.3]*", "Poor"),
        ((49, 0, 51), "0.49 [0.3]", "Unacceptable"),
        ((0, 0, 0), "NS [0.3]", None),
    ],
)
def test_a_score_is_rounded_half_up_and_then_rated(counts, shown, rating):
    apdex = Apdex(*counts, t_ms=300)
    assert (str(apdex), apdex.rating) == (shown, rating)
