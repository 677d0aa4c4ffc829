"""The units of laboratory results, and the factors between them."""

import re
import unicodedata

import pandas as pd

from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.reading.table import is_text

_PREFIXES = {"k": 1e3, "": 1.0, "d": 1e-1, "c": 1e-2, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_PREFIX = f"([{''.join(_PREFIXES)}]?)"
_UNIT = re.compile(rf"{_PREFIX}(g|mol|iu|u|m)(?:/{_PREFIX}(l))?")
_COUNT = re.compile(rf"(?:[x×*]?10[\^*e]?(\d+))?/{_PREFIX}l")
_SYNONYMS = {
    word: words[0]
    for words in (
        ("years", "year", "yrs", "yr", "y", "岁", "周岁"),
        ("days", "day", "d", "天"),
        ("hours", "h"),
        ("minutes", "min"),
        ("seconds", "sec", "s", "秒"),
        ("ml", "cc", "cm3"),
        ("u", "iu"),
    )
    for word in words
}
_GRAMS_PER_MOLE = {
    r"bili|胆红素": 584.66,
    r"[ck]r[ea]+tinin|\bcrea\b|肌酐": 113.12,
    r"glu[ck]os|葡萄糖|血糖": 180.16,
    r"chol|colesterol|\b[hl]dl\b|胆固醇": 386.65,
    r"cal[cz]i(um|o)\b|钙": 40.08,
}


def spelling(unit: str) -> str:
    """The same for "µmol/L" and "umol / l"."""
    plain = unicodedata.normalize("NFKC", unit).casefold().replace(" ", "")
    return plain.replace("μ", "u").replace("mcg", "ug").replace("mm3", "ul")


def are_the_same(unit: str, other: str) -> bool:
    """Such as "yrs" and "years", or "IU/kg" and "U/kg"."""
    return _parts(unit) == _parts(other)


def _parts(unit: str) -> list[str]:
    return [_SYNONYMS.get(part, part) for part in spelling(unit).replace("^", "").split("/")]


def factor(test: str, unit: str, wanted: str) -> float | None:
    """What to multiply a result by to have it in the wanted unit. None if that cannot be known."""
    if are_the_same(unit, wanted):
        return 1.0
    given, target = _measure(test, unit), _measure(test, wanted)
    if given is None or target is None or given[0] != target[0]:
        return None
    return float(f"{given[1] / target[1]:.12g}")


def is_a_unit(column: pd.Series) -> bool:
    if not is_text(column):
        return False
    texts = [spelling(text) for text in column.cat.categories[:50]]
    return sum(bool(_UNIT.fullmatch(text) or _COUNT.fullmatch(text)) and len(text) > 1 for text in texts) * 2 > len(
        texts
    )


def _measure(test: str, unit: str) -> tuple[str, float] | None:
    """What the unit measures, and its size."""
    if found := _COUNT.fullmatch(spelling(unit)):
        return "count/l", 10.0 ** min(int(found[1] or 0), 30) / _PREFIXES[found[2]]
    if not (found := _UNIT.fullmatch(spelling(unit))):
        return None
    quantity, size = found[2].removeprefix("i"), _PREFIXES[found[1]] / _PREFIXES[found[3] or ""]
    grams = next((grams for pattern, grams in _GRAMS_PER_MOLE.items() if says(test, pattern)), None)
    if quantity == "mol" and grams:
        quantity, size = "g", size * grams
    return f"{quantity}/{found[4] or ''}", size
