from math import nan

import pytest

from survpath import formatting

WORDINGS = {
    formatting.number: {
        0: "0",
        70: "70",
        1804: "1,804",
        0.1 + 0.2: "0.3",
        -2.5: "-2.5",
        1e-7: "0.0000001",
        1e5: "100,000",
    },
    formatting.percent: {0: "0%", 0.001: "<1%", 0.005: "<1%", 0.79: "79%", 0.995: ">99%", 1: "100%", nan: "unknown"},
    formatting.p_value: {0: "< 0.001", 0.001: "0.001", 0.0432: "0.043", 0.456: "0.46", 1: "> 0.99", nan: "unknown"},
    formatting.p_equals: {1e-30: "p < 0.001", 0.02: "p = 0.020", 0.999: "p > 0.99", nan: "p unknown"},
    formatting.duration: {365: "1 year", 1826: "5 years", 180: "6 months", 90: "3 months", 45: "45 days", 1: "1 day"},
    formatting.months: {nan: "not reached", 0: "0 days", 1: "1 day", 30: "30 days", 450: "14.8 months"},
}


@pytest.mark.parametrize(
    ("word", "value", "expected"), [(word, *case) for word, cases in WORDINGS.items() for case in cases.items()]
)
def test_wording(word, value, expected):
    assert word(value) == expected


@pytest.mark.parametrize(
    ("number", "period", "expected"),
    [(1, 90, "Month 0"), (3, 90, "Month 6"), (3, 365, "Month 24"), (2, 45, "Month 1.5"), (3, 7, "Day 14")],
)
def test_slice_heading(number, period, expected):
    assert formatting.slice_heading(number, period) == expected


def test_count():
    assert [formatting.count(n, "visit") for n in (0, 1, 2360)] == ["0 visits", "1 visit", "2,360 visits"]
    assert formatting.count(2, "category", "categories") == "2 categories"


def test_listing():
    assert [formatting.listing(list(items)) for items in ("", "a", "ab", "abc")] == ["", "a", "a and b", "a, b and c"]
    assert formatting.listing(["a", "b"], "or") == "a or b"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (formatting.share_interval((0.79, 0.77, 0.81)), "79% (77–81)"),
        (formatting.share_interval((1, nan, nan)), "100%"),
        (formatting.share_interval((nan, nan, nan)), "not followed that long"),
        (formatting.median_interval((730.5, 608.75, 913.125)), "24.0 (20.0–30.0)"),
        (formatting.median_interval((nan, 608.75, nan)), "not reached (at least 20.0)"),
        (formatting.median_interval((nan, nan, nan)), "not reached"),
        (formatting.mean_interval((-0.1, -61, 61), signed=True), "+0.0 (−2.0 to +2.0)"),
        (formatting.score_interval((0.7, 0.65, 0.75)), "0.700 (0.650–0.750)"),
        (formatting.score_interval((nan, nan, nan)), "–"),
        (formatting.survival((0.79, 0.77, 0.81), "alive", 365), "79% alive at 1 year (77–81)"),
        (formatting.survival((0.79, 0.77, 0.81), "alive", 365, with_interval=False), "79% alive at 1 year"),
        (formatting.survival((nan, nan, nan), "alive", 365), "not followed for 1 year"),
        (formatting.months_range(608.75, 913.125), "20.0–30.0 months"),
        (formatting.months_range(3, 20), "3–20 days"),
        (formatting.months_range(20, 61), "20 days to 2.0 months"),
        (formatting.months_range(61, nan), "at least 2.0 months"),
    ],
)
def test_intervals(written, expected):
    assert written == expected


@pytest.mark.parametrize("value", [0, 37.6071, 70.25, 1234.567, 123456.78, -0.012345])
def test_a_measured_value_is_the_one_that_is_written(value):
    assert formatting.as_measured(value) == float(formatting.measurement(value).replace(",", ""))


def test_an_interval_near_all_or_none_claims_no_certainty():
    assert formatting.share_interval((0.9971, 0.9958, 0.9979)) == ">99% (99.5–99.8)"
    assert formatting.percent_range(0.0012, 0.0031) == "0.1–0.4"
    assert formatting.percent_range(0.97, 0.999) == "97–100"
