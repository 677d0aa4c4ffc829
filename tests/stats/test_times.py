import numpy as np
import pytest

from survpath.stats.times import DAYS_PER, merge_close_times


def test_rounding_error_is_merged_in_place():
    merged = merge_close_times(np.array([365 + 1e-11, 0.1 + 0.2, 365 - 1e-11, 0.3, -1e-13]))
    assert merged.tolist() == [365, 0.3, 365, 0.3, 0]
    assert not np.signbit(merged).any()


def test_a_second_apart_stays_apart():
    assert np.diff(merge_close_times(np.array([100, 100 + 1 / 86400]))) == pytest.approx([1 / 86400], abs=1e-8)


@pytest.mark.parametrize("unit", DAYS_PER)
def test_whole_days_come_back_from_any_unit(unit):
    days = np.arange(40_000.0)
    assert np.array_equal(merge_close_times(days / DAYS_PER[unit] * DAYS_PER[unit]), days)


def test_no_times():
    assert merge_close_times(np.array([])).shape == (0,)
