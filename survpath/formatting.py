"""Numbers in plain words, the same on the screen, in exports and at the command line."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Protocol

from survpath.bounds import HAIR, as_bound

MONTH = 30.4375  # days
BLANK = "–"
TOO_FEW = "too few patients"
NOT_FOLLOWED = "not followed that long"
NOT_REACHED = "not reached"
_MOST_NAMED = 15

Interval = tuple[float, float, float]  # a value, and the lower and upper ends of its interval


class Ratio(Protocol):
    """What is read of a `stats.cox.HazardRatio`, which lies in a layer above."""

    @property
    def status(self) -> str: ...
    @property
    def value(self) -> float: ...
    @property
    def lower(self) -> float: ...
    @property
    def upper(self) -> float: ...


def number(value: float) -> str:
    """Six significant digits at most, with no exponent and no trailing zeros."""
    value = 0.0 if abs(value) == HAIR else value  # ">0"
    written = f"{value + 0.0:,.{decimals(value)}f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def decimals(value: float) -> int:
    """The most that `number` writes."""
    return max(0, 5 - math.floor(math.log10(abs(value)))) if value else 0


def amount(value: float) -> str:
    """A summary of measurements: three significant digits, or the whole number."""
    return number(_three_digits(value))


def _three_digits(value: float) -> float:
    return round(value) if abs(value) >= 100 else float(f"{value:.3g}")


def measurement(value: float) -> str:
    """One patient's value. One that was computed, such as an age of 37.6071, loses the digits that nobody measured."""
    sign, bound = as_bound(value)
    return sign + number(bound) if sign else number(as_measured(value))


def as_measured(value: float) -> float:
    """The very number that `measurement` writes."""
    if as_bound(value)[0]:
        return value
    short = value if round(value, 2) == value else _three_digits(value)
    return float(round(short, decimals(short)))


def whole(value: float) -> str:
    """Such as "1,284"."""
    return f"{value:,.0f}"


def fixed(value: float, decimals: int, *, signed: bool = False) -> str:
    """Such as "0.712" or, `signed`, "+0.012" and "−0.003"."""
    if math.isnan(value):
        return BLANK
    sign = "+" if signed else ""
    return f"{value:{sign}.{decimals}f}".replace("-", "−")


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def percent(share: float, unknown: str = "unknown") -> str:
    """Rounding never turns some into none or all."""
    if math.isnan(share):
        return unknown
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def percent_range(lower: float, upper: float) -> str:
    """The bounds of a share, such as "77–81". Empty where there are none."""
    if math.isnan(lower) or math.isnan(upper):
        return ""
    if lower < upper and _percentage(lower) == _percentage(upper) in ("0", "100"):  # "100–100" would claim certainty
        return span(f"{math.floor(1000 * lower) / 10:g}", f"{math.ceil(1000 * upper) / 10:g}")
    return span(_percentage(lower), _percentage(upper))


def _percentage(share: float) -> str:
    return f"{100 * share:.0f}"


def count_and_share(n: int, share: float) -> str:
    """Such as "12 (40%)", or the count alone where the share is NaN."""
    return whole(n) if math.isnan(share) else f"{whole(n)} ({percent(share)})"


def p_value(p: float, unknown: str = "unknown") -> str:
    """The figure alone, for a table."""
    if math.isnan(p):
        return unknown
    if p < 0.001:
        return "< 0.001"
    if p > 0.99:
        return "> 0.99"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_equals(p: float) -> str:
    """Such as "p = 0.03" or "p < 0.001"."""
    return f"p = {p_value(p)}" if 0.001 <= p <= 0.99 else f"p {p_value(p)}"


def whole_months(days: float) -> int:
    """The months that people mean by a round number of days: 3 by 90, 12 by 365 and 60 by 1,825. Otherwise 0."""
    nearest = round(days / MONTH)
    slack = min(0.45 * nearest, 3) if nearest % 12 else 0.26 * nearest / 12 + 0.5
    return nearest if abs(days - nearest * MONTH) <= slack else 0


def duration(days: float) -> str:
    """A chosen length of time in its natural unit: "1 year", "6 months", "45 days"."""
    if n := whole_months(days):
        return count(n, "month") if n % 12 else count(n // 12, "year")
    if not float(days).is_integer():  # it was chosen in another unit
        for unit, length in (("year", 12 * MONTH), ("month", MONTH)):
            if days > length and math.isclose(days / length, round(days / length, 1)):
                return f"{number(days / length)} {unit}s"
    return f"{measurement(days)} {'day' if days == 1 else 'days'}"


def durations(times: Sequence[float]) -> list[str]:
    """Days 90 and 91 are both "3 months", so together they keep their days."""
    words = [duration(time) for time in times]
    return [f"{number(time)} days" if words.count(own) > 1 else own for time, own in zip(times, words, strict=True)]


def months(days: float, *, short: bool = False) -> str:
    """An estimated length of survival: "24.1 months" or, `short`, "24.1 mo". NaN is a quantile never reached."""
    if math.isnan(days):
        return NOT_REACHED
    if days < MONTH:
        return count(round(days), "day")
    return f"{in_months(days)} {'mo' if short else 'months'}"


def months_range(lower: float, upper: float) -> str:
    """The ends of a median's interval: "21.0–27.2 months", "20 days to 1.4 months" or "at least 21.0 months"."""
    if math.isnan(lower):
        return ""
    if math.isnan(upper):
        return f"at least {months(lower)}"
    if lower >= MONTH:
        return span(in_months(lower), months(upper))
    if upper < MONTH:
        return span(whole(lower), months(upper))
    return span(months(lower), months(upper), to=True)


def in_months(days: float, *, signed: bool = False) -> str:
    """As `months`, under a heading that gives the unit: "24.1"."""
    if math.isnan(days):
        return NOT_REACHED
    return fixed(round(days / MONTH, 1) + 0.0, 1, signed=signed)  # adding 0 turns −0.0 into 0.0


def calendar_day(day: date) -> str:
    """Such as "25 March 2019"."""
    return f"{day.day} {day:%B %Y}"


def slice_unit(period: float) -> str:
    """What slices of so many days are counted in: "Month" or "Day"."""
    return "Month" if period >= 28 else "Day"


def slice_figure(slice_number: int, period: float) -> str:
    """When a slice falls, in `slice_unit`: "6" for the third slice of 90 days."""
    steps = max(slice_number - 1, 0)
    day = steps * period
    if slice_unit(period) == "Day":
        return number(day)
    months_a_slice = round(period / MONTH)
    month = steps * months_a_slice
    fits = abs(period / MONTH - months_a_slice) < 0.1 and abs(day / MONTH - month) < 0.5
    return str(month) if fits else number(round(day / MONTH, 1))


def slice_heading(slice_number: int, period: float) -> str:
    """Such as "Month 6"."""
    return f"{slice_unit(period)} {slice_figure(slice_number, period)}"


def span(lower: str, upper: str, *, to: bool = False) -> str:
    """Two ends, already written. Use `to` where either has a sign or words, beside which a dash would mislead."""
    return f"{lower} to {upper}" if to else f"{lower}–{upper}"


def cutoff(value: float, figure: Callable[[float], str] = number) -> str:
    """The top of the lower side: "70", or "< 5" where that is a result of "<5"."""
    sign, bound = as_bound(value)
    return f"< {figure(bound)}" if sign == "<" else figure(value)


def band_words(low: float, high: float, figure: Callable[[float], str] = number) -> str:
    """The values above `low` and up to `high`, either of which may be infinite: "≤ 60", "> 60 to 90" or "> 90"."""
    (low_sign, low_bound), (high_sign, high_bound) = as_bound(low), as_bound(high)
    below = f"< {figure(high_bound)}" if high_sign == "<" else ""  # a cutoff at "<5" leaves a measured 5 above it
    if low == -math.inf:
        return below or f"≤ {figure(high)}"
    start = f"≥ {figure(low_bound)}" if low_sign == "<" else f"> {figure(low)}"
    return start if high == math.inf else f"{start} to {below or figure(high)}"


def interval(
    estimate: Interval,
    write: Callable[[float], str],
    write_end: Callable[[float], str] | None = None,
    *,
    to: bool = False,
) -> str:
    """Every estimate's shape: "value (lower–upper)", or the value alone where it has no interval."""
    value, lower, upper = estimate
    if math.isnan(lower):
        return write(value)
    write_end = write_end or write
    return f"{write(value)} ({span(write_end(lower), write_end(upper), to=to)})"


def share_interval(estimate: Interval, unknown: str = NOT_FOLLOWED) -> str:
    """Such as "79% (77–81)"."""
    share, lower, upper = estimate
    bounds = "" if math.isnan(share) else percent_range(lower, upper)
    return f"{percent(share)} ({bounds})" if bounds else percent(share, unknown)


def median_interval(days: Interval) -> str:
    """In months, such as "24.1 (21.0 to not reached)"."""
    value, lower, upper = days
    if math.isnan(value) and not math.isnan(lower):
        return f"{NOT_REACHED} (at least {in_months(lower)})"
    return interval(days, in_months, to=math.isnan(upper))


def mean_interval(days: Interval, *, signed: bool = False) -> str:
    """A restricted mean in months or, `signed`, a difference of two."""
    if math.isnan(days[0]):
        return NOT_FOLLOWED
    return interval(days, partial(in_months, signed=signed), to=signed)


def score_interval(estimate: Interval, *, signed: bool = False) -> str:
    """Such as "0.712 (0.690–0.734)" or, `signed`, "+0.012 (−0.003 to +0.027)"."""
    return interval(estimate, partial(fixed, decimals=3, signed=signed), to=signed)


def hazard_ratio(ratio: Ratio) -> str:
    """Such as "2.05 (1.84–2.29)". A ratio that diverges is never a number."""
    if ratio.status != "estimated":
        return {"infinite": "too high to estimate", "zero": "too low to estimate"}.get(ratio.status, "not estimable")
    return interval((ratio.value, ratio.lower, ratio.upper), ratio_figure)


def ratio_range(ratio: Ratio) -> str:
    """The ends of an estimated ratio's interval, such as "1.84–2.29"."""
    return span(ratio_figure(ratio.lower), ratio_figure(ratio.upper))


def ratio_figure(ratio: float) -> str:
    """A ratio, or one end of its interval."""
    if ratio >= 1000:
        return ">999"
    if ratio < 0.005:
        return "<0.01"
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}"


def share_with(estimate: Interval, words: str) -> str:
    """A share in a sentence, with what it is a share of: "71% of the time (69–73)"."""
    value, lower, upper = estimate
    ends = percent_range(lower, upper)
    return f"{percent(value)} {words} ({ends})" if ends else f"{percent(value)} {words}"


def survival(estimate: Interval, state: str, days: float, *, with_interval: bool = True) -> str:
    """Such as "79% alive at 1 year (77–81)", where the `state` is "alive"; or "not followed for 1 year"."""
    value = estimate[0]
    if math.isnan(value):
        return f"not followed for {duration(days)}"
    shown = estimate if with_interval else (value, math.nan, math.nan)
    return share_with(shown, f"{state} at {duration(days)}")


def mid_sentence(phrase: str) -> str:
    """Lower the capital of an ordinary first word, but not of "AFP" or "Child-Pugh"."""
    first = phrase.partition(" ")[0].rstrip(":")
    return phrase[0].lower() + phrase[1:] if first.isalpha() and first[1:].islower() else phrase


def lower_first(sentence: str) -> str:
    """For a sentence that is known to start with an ordinary word."""
    return sentence[:1].lower() + sentence[1:]


def sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def short_listing(items: Sequence[str]) -> str:
    """As `listing`, but of hundreds of variables it names the first few."""
    shown = _MOST_NAMED - 3
    return listing(items if len(items) <= _MOST_NAMED else [*items[:shown], f"{len(items) - shown:,} more"])
