"""The order that the wording of a category's levels gives them, if any."""

import re
from collections.abc import Callable, Sequence

Place = tuple[float | str, ...]
_ROMAN = ("0", "i", "ii", "iii", "iv", "v")
_GRADE = re.compile(
    r"(?:(?:ajcc|bclc|figo|child-pugh|child|stage|grade|class) )*"
    r"(?:(?P<roman>0|iv|v|i{1,3})(?P<part> ?[a-d]\d?)?|(?P<letter>[a-d]\d?))"
)
_NUMBERED = re.compile(
    r"(?:[cpy]{0,2}[tnmgr]|(?:stage|grade|class|score|ecog|ps) )?(?P<sign>[<>≤≥]?)=? ?(?P<number>-?\d+(\.\d+)?)"
    r"(?P<after>.*)"
)
_SIDES = {"<": -2, "≤": -1, "": 0, "≥": 1, ">": 2}
# Each from the usual reference up. Words of one step are parted by "|".
_SCALES = (
    ("no|negative|neg|absent", "yes|positive|pos|present"),
    ("none|no|absent|normal", "mild|slight", "moderate", "severe"),
    ("very low", "low", "intermediate|medium|moderate|middle", "high", "very high"),
    ("well|good", "moderate|moderately|fair", "poor|poorly", "undifferentiated"),
    ("never", "former|past|ex", "current"),
    ("very early", "early", "intermediate", "advanced|late", "terminal"),
    ("in situ", "localised|localized|local", "regional", "distant|metastatic"),
    ("cr|complete response", "pr|partial response", "sd|stable disease", "pd|progressive disease"),
)
_STEPS = [{word: step for step, words in enumerate(scale) for word in words.split("|")} for scale in _SCALES]


def by_wording(levels: Sequence[str]) -> list[int] | None:
    """The positions of stages, grades, bands or a scale's steps from the lowest up, with any such as "Unknown" last."""
    plain = [" ".join(level.casefold().split()) for level in levels]
    readers: list[Callable[[str], Place | None]] = [_graded, by_number]
    readings = [list(map(read, plain)) for read in readers]
    readings += [[_on_scale(level, steps) for level in plain] for steps in _STEPS]
    places = min(readings, key=lambda reading: reading.count(None))
    placed = sorted((place, position) for position, place in enumerate(places) if place is not None)
    others = [position for position, place in enumerate(places) if place is None]
    if len(placed) < max(2, 2 * len(others)):
        return None
    return [*(position for _, position in placed), *others]


def _graded(level: str) -> Place | None:
    """Such as "Stage IIIA", or BCLC's 0 and A to D."""
    if not (found := _GRADE.fullmatch(level)):
        return None
    if found["roman"]:
        return _ROMAN.index(found["roman"]), (found["part"] or "").strip()
    return len(_ROMAN), found["letter"]


def by_number(level: str) -> Place | None:
    """Such as "T2b", "Grade 3", "<60" or "60-69"."""
    found = _NUMBERED.fullmatch(level)
    return (float(found["number"]), _SIDES[found["sign"]], found["after"]) if found else None


def _on_scale(level: str, steps: dict[str, int]) -> Place | None:
    step = steps.get(re.sub(r"[ -](risk|grade|differentiated|smoker|stage)$", "", level))
    return None if step is None else (step,)
