import pytest
from hypothesis import given
from hypothesis import strategies as st

from survpath import DataError, formatting
from survpath.typed import NumberRule, read_days, read_number, read_numbers

NUMBERS = {
    "1,804": 1804,
    "1,804.50": 1804.5,
    "121,000": 121000,
    "12.": 12,
    "400.0": 400,
    ".5": 0.5,
    "0,125": 0.125,
    "1,5": 1.5,
    "1.804": 1.804,
    "1.234,5": 1234.5,
    "12\u202f000": 12000,
    " −3 ": -3,
    "1e-3": 0.001,
    1e22: 1e22,
}
TIMES = {
    "45": 45,
    "1,825": 1825,
    "1,825 days": 1825,
    "3 months": 91.3125,
    "Month 1.5": 45.65625,
    "Day 14": 14,
    "2w": 14,
    "1 Year": 365.25,
    "1 year and 6 months": 547.875,
}


@pytest.mark.parametrize(("typed", "meant"), NUMBERS.items())
def test_numbers(typed, meant):
    assert read_number(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "-", "1,2,3", "1..2", "12 5", "3 months", "7 cm", "nan", "inf", "1e999", "9" * 99]
)
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(DataError, match="cannot be read"):
        read_number(typed, "mm")


def test_a_number_may_carry_its_own_unit():
    assert read_number("1,804 ng/mL", "ng/mL") == 1804


def test_a_whole_number_is_never_rounded():
    assert NumberRule(whole=True).read("2,000.0") == 2000
    with pytest.raises(DataError, match="whole"):
        NumberRule(whole=True).read("2.5")


@pytest.mark.parametrize(("typed", "days"), TIMES.items())
def test_times(typed, days):
    assert read_days(typed) == days


def test_a_bare_time_counts_in_the_unit_of_its_box():
    assert read_days("6", "months") == read_days("6 months", "months") == read_days("6 months") == 182.625


@pytest.mark.parametrize("typed", ["", "months", "3 visits", "about 3 months", "3 months ago", "3-6 months", "1y 6"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(DataError, match="cannot be read"):
        read_days(typed)


@given(st.floats(-1e9, 1e9).filter(lambda value: value == 0 or abs(value) > 1e-9))
def test_a_printed_number_reads_back(value):
    assert read_number(formatting.number(value)) == pytest.approx(value, rel=1e-5)


@given(st.integers(1, 20_000))
def test_a_printed_time_reads_back_as_the_same_words(days):
    assert formatting.duration(read_days(formatting.duration(days))) == formatting.duration(days)


@pytest.mark.parametrize(
    ("rule", "typed", "meant"),
    [
        (NumberRule(unit="mm", sign=">"), "> 70 mm", 70),
        (NumberRule(sign=">="), "≥ −1.50", -1.5),
        (NumberRule(duration="months"), "5 years", 60),
        (NumberRule(duration="months"), "0.1", 0.1),
        (NumberRule(duration="years"), "60 months", 5),
        (NumberRule(whole=True, min=20, max=10_000), "10,000.0", 10_000),
        (NumberRule(unit="%"), "50%", 50),
    ],
)
def test_a_rule_reads_what_its_box_stands_beside(rule, typed, meant):
    assert rule.read(typed) == meant


@pytest.mark.parametrize(
    ("rule", "typed", "message"),
    [
        (NumberRule(unit="mm", sign=">"), "< 70 mm", "sign"),
        (NumberRule(unit="mm"), "> 70", "cannot be read"),
        (NumberRule(above=0, max=1), "0", "too low. It must be above 0 and at most 1"),
        (NumberRule(duration="days", max=1000), "3 years", "too high. It must be at most 1,000 days"),
    ],
)
def test_a_rule_says_what_it_refuses(rule, typed, message):
    with pytest.raises(DataError, match=message):
        rule.read(typed)


def test_a_list_reads_as_it_is_printed():
    assert read_numbers("0.5, 400 and 1,804 ng/mL", "ng/mL") == [0.5, 400, 1804]
    assert read_numbers("50mm; 70 mm", "mm") == [50, 70]
    with pytest.raises(DataError, match="two ways"):
        read_numbers("50,70")
