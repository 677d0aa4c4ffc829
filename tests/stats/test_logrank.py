import math

import numpy as np
import pytest
from lifelines.statistics import multivariate_logrank_test

from survpath.stats.logrank import logrank, merged_chi2, screen
from tests.generate import outcomes, sample


def by_time(seed, groups):
    time, event, _ = sample(seed, grain=30)
    order = time.argsort()
    return time[order], event[order], np.random.default_rng(seed).integers(groups, size=(len(time), 4), dtype=np.int8)


@pytest.mark.parametrize("grain", [None, 10, 200])
@pytest.mark.parametrize("groups", [2, 3, 7])
def test_agrees_with_lifelines(groups, grain):
    time, event, x = sample(groups, grain=grain)
    group = x[:, 0].argsort().argsort() * groups // len(time)
    expected = multivariate_logrank_test(time, group, event)
    assert logrank(time, event, group) == pytest.approx(
        [expected.test_statistic, groups - 1, expected.p_value], rel=1e-9
    )


def test_on_paper():
    """Group 1 has 2 deaths where 1/2 + 1/3 are expected, with variance 1/4 + 2/9."""
    chi2 = (7 / 6) ** 2 / (17 / 36)
    found = logrank(*outcomes("0 2 3 4"), np.array([1, 1, 0, 0]))
    assert found == pytest.approx([chi2, 1, math.erfc(math.sqrt(chi2 / 2))], rel=1e-12)


@pytest.mark.parametrize(
    ("written", "group"),
    [("1 2 3", [1, 1, 1]), ("1+ 2+", [0, 1]), ("4 4", [0, 1]), ("1+ 2 3", [0, 1, 1]), ("1", [0]), ("", [])],
    ids=["one group", "no deaths", "all die at once", "gone before any death", "one patient", "nobody"],
)
def test_nothing_to_compare(written, group):
    assert logrank(*outcomes(written), np.array(group, dtype=int)) == (0, 0, 1)


def test_a_group_that_is_empty_or_never_at_risk_costs_no_degree_of_freedom():
    expected = logrank(*outcomes("1 2 3 4"), np.array([1, 1, 0, 0]))
    assert logrank(*outcomes("0+ 1 2 3 4"), np.array([0, 2, 2, 4, 4])) == pytest.approx(expected, rel=1e-12)


def test_the_screen_tests_each_column():
    time, event, codes = by_time(0, groups=3)
    codes[:, 1] //= 2
    tests = screen(time, event, codes, 3)
    assert tests.df.tolist() == [2, 1, 2, 2]
    assert tests.p == pytest.approx([multivariate_logrank_test(time, g, event).p_value for g in codes.T], rel=1e-9)
    assert tests.sizes.tolist() == [np.bincount(group, minlength=3).tolist() for group in codes.T]


def test_merging_levels_equals_testing_the_merged_groups():
    time, event, codes = by_time(1, groups=5)
    level = codes[:, 0].copy()
    mergers = np.array([[0, 0, 1, 1, 1], [2, 0, 1, 0, 2], [1, 0, 0, 0, 1]], np.int8)
    expected = [multivariate_logrank_test(time, merger[level], event).test_statistic for merger in mergers]
    assert merged_chi2(time, event, level, mergers) == pytest.approx(expected, rel=1e-9)
