"""The public functions, with the containers that callers hold their numbers in."""

import numpy as np
import pytest

import rumline

STEP = [100.0] * 50 + [120.0] * 50


class NAType:
    """Like pandas's missing value, which is no float."""


@pytest.mark.parametrize("hold", [list, iter, lambda values: np.array(values, dtype=object)])
def test_a_missing_value_of_pandas_keeps_its_index(hold):
    assert [change.index for change in rumline.find_changes(hold([NAType(), *STEP]))] == [51]


def test_a_missing_value_of_pandas_is_no_sample():
    rows = [{"build": "a", "page": "inbox", "fcp": value} for value in (1, 2, NAType())]
    assert rumline.build_score(rows, "a").scores[0].samples == 2


def test_a_masked_sample_is_not_judged():
    with pytest.raises(ValueError, match="head sample of pair 51 is missing"):
        rumline.judge_pairs(STEP, np.ma.masked_greater(STEP, 110))


def test_pairs_may_come_from_iterators():
    assert rumline.judge_pairs(iter(STEP[:50]), iter(STEP[50:])).verdict == "fail"


def test_a_tolerance_in_percent_is_refused_and_does_not_pass():
    with pytest.raises(ValueError, match="fraction from 0 to 1"):
        rumline.judge_pairs(STEP[:50], STEP[50:], tolerance=8)


def test_data_of_no_known_kind_is_named():
    with pytest.raises(ValueError, match="not a NoneType"):
        rumline.build_score(None, "a")
