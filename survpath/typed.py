"""Read one number or one length of time, as a person types it or as `text` prints it. For every box and option."""

import math
import re
from dataclasses import dataclass

from survpath import formatting
from survpath.errors import DataError
from survpath.formatting import MONTH

DAYS_IN = {
    **dict.fromkeys(("d", "day", "days"), 1.0),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7.0),
    **dict.fromkeys(("m", "mo", "mos", "month", "months"), MONTH),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years"), 12 * MONTH),
}
_LONGEST = 60  # characters
# Each way to write the digits, with its thousands mark. "1,804" is how the product prints, so that reading is first.
_SPELLINGS = (
    (re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"), ","),
    (re.compile(r"[1-9]\d{0,2}( \d{3})+([.,]\d*)?"), " "),
    (re.compile(r"[1-9]\d{0,2}(\.\d{3})+,\d+"), "."),
    (re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?"), ""),
)
_AMOUNT_AND_UNIT = re.compile(r"([\d.,][\d., ]*?) ?([a-z]+)\.?(?: and |, | |$)")
_SPELLED_SIGNS = {"≥": ">=", "≤": "<="}


@dataclass(frozen=True)
class NumberRule:
    """What one box or option takes.

    Attributes
    ----------
    min, max, above
        Limits. `above` is a lower one that is itself refused.
    unit
        It may follow the number, as "mm" does in "70 mm".
    duration
        "days", "months" or "years" for a length of time: the unit of a bare number, of the limits and of the result.
    sign
        It may stand before the number, as ">" does in the cutoff "> 70 mm".
    """

    min: float | None = None
    max: float | None = None
    above: float | None = None
    whole: bool = False
    unit: str = ""
    duration: str = ""
    sign: str = ""

    def read(self, typed: str | float) -> float:
        """The number, as an int if it is whole."""
        if self.duration:
            value = read_duration(typed, self.duration)
        else:
            value = read_number(self._without_sign(typed), self.unit)
        if self.whole and not value.is_integer():
            raise DataError(f"{_quoted(typed)} is not a whole number.")
        too_low = (self.min is not None and value < self.min) or (self.above is not None and value <= self.above)
        if too_low or (self.max is not None and value > self.max):
            raise DataError(f"{_quoted(typed)} is too {'low' if too_low else 'high'}. It must be {self._limits}.")
        return int(value) if value.is_integer() and abs(value) < 2**53 else value

    def _without_sign(self, typed: str | float) -> str:
        written = str(typed).strip()
        sign = re.match(r"[<>]=?|[≥≤=]", written)
        if not (self.sign and sign):
            return written
        if _SPELLED_SIGNS.get(sign[0], sign[0]) != self.sign:
            raise DataError(f"{_quoted(typed)} has a sign that does not apply here. Type the number alone.")
        return written[sign.end() :]

    @property
    def _limits(self) -> str:
        bounds = {"above": self.above, "at least": self.min, "at most": self.max}
        limits = [f"{words} {formatting.number(bound)}" for words, bound in bounds.items() if bound is not None]
        return f"{formatting.listing(limits)} {self.duration or self.unit}".rstrip()


def read_number(typed: str | float, unit: str = "") -> float:
    """Such as "1,804", "12.50", "0,5" or "−3". The number may be followed by its own `unit`, and by no other.

    A comma before exactly three digits marks thousands; any other comma is a decimal mark.
    """
    written = _tidied(typed)
    value = _value_of(written.removesuffix(_tidied(unit)).strip())
    if value is None:
        wanted = f"a number in {unit}" if unit else "a number"
        raise DataError(f"{_quoted(typed)} cannot be read. Type {wanted}, such as 12.5 or 1,800.")
    return value


def read_numbers(typed: str, unit: str = "") -> list[float]:
    """A list such as "50, 70" or "400 and 1,804 ng/mL"."""
    written = _tidied(typed)
    if unit:
        written = re.sub(rf"{re.escape(_tidied(unit))}(?=[\s,;]|$)", " ", written)
    pieces = [piece.strip(",") for piece in re.split(r"[\s;]+", written)]
    pieces = [piece for piece in pieces if piece not in ("", "and")]
    thousands = _SPELLINGS[0][0]
    if any("," in piece and not thousands.fullmatch(piece.lstrip("+-")) for piece in pieces):
        raise DataError(f"{_quoted(typed)} could be read in two ways. Put a space between cuts: 1.5, 400, 1,000.")
    return [read_number(piece, unit) for piece in pieces]


def read_duration(typed: str | float, unit: str) -> float:
    """As `read_days`, but the result is in `unit` too."""
    bare = _value_of(_tidied(typed))
    return round(read_days(typed, unit) / DAYS_IN[unit], 12) if bare is None else bare


def read_days(typed: str | float, unit: str = "days") -> float:
    """In days: "6 months", "1 year 6 months", "2w" or "Month 3". A bare number counts in `unit`."""
    written = _tidied(typed)
    if (value := _value_of(written)) is not None:
        return value * DAYS_IN[unit]
    if len(written) > _LONGEST:
        raise DataError(f"{_quoted(typed)} is too long for a length of time.")
    if heading := re.fullmatch(r"(day|week|month|year) ?(.+)", written):
        written = f"{heading[2]} {heading[1]}"
    parts = [(_value_of(amount), DAYS_IN.get(word)) for amount, word in _AMOUNT_AND_UNIT.findall(written)]
    days = [amount * length for amount, length in parts if amount is not None and length is not None]
    if not days or len(days) < len(parts) or _AMOUNT_AND_UNIT.sub("", written):
        raise DataError(f"{_quoted(typed)} cannot be read. Type a number of {unit}, or a time such as 6 months.")
    return sum(days)


def _tidied(typed: str | float) -> str:
    # Splitting also takes in the narrow and unbreakable spaces that spreadsheets put between thousands.
    return " ".join(str(typed).casefold().replace("−", "-").split())


def _value_of(written: str) -> float | None:
    if len(written) > _LONGEST:
        return None
    sign, digits = (written[0], written[1:].lstrip()) if written.startswith(("+", "-")) else ("", written)
    for spelling, thousands_mark in _SPELLINGS:
        if spelling.fullmatch(digits):
            value = float(sign + digits.replace(thousands_mark, "").replace(",", "."))
            return value + 0.0 if math.isfinite(value) else None
    return None


def _quoted(typed: str | float) -> str:
    return f"“{str(typed).strip()[:_LONGEST]}”"
