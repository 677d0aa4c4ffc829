"""What the Validate page shows of a validation: its large figures and a picture first, and the rest a click away."""

import re
from typing import Any

from components.charts.exhibit import exhibit_panel
from components.layout.workbench import lead
from components.runtime.state import State
from pages.validate_parts import headline
from pages.validate_parts.reading import current_part, part_buttons, reading
from survpath.report.exhibits.base import Exhibits
from survpath.validate.differences import is_staging
from survpath.validate.prognosis import BY_YEAR
from survpath.validate.results import Validation

_ACCURACY = {"summary": "Summary", "visits": "By visit", "differences": "Differences", "subgroups": "Subgroups"}
_CALIBRATION = {"risks": "Calibration and net benefit", "groups": "Calibration in groups"}
_CARDS = {
    "visits": ("by-slice", "slice-scores", "slice-horizon"),
    "differences": ("differences-chart", "differences"),
    "subgroups": ("subgroups-chart", "subgroups"),
    "risks": ("smooth-calibration", "decision-curves", "calibration-measures"),
}
_SQUARE = re.compile(r"smooth-calibration|decision-curves|calibration(-\d+)?")


def results(result: Validation, found: Exhibits, cautions: list[str], slice: int, state: State) -> list[Any]:
    """A test on other patients has the parts of both Accuracy and Calibration."""
    parts = {"calibration": _CALIBRATION, "outside": _ACCURACY | _CALIBRATION}.get(state.view, _ACCURACY)
    part = current_part(parts, state)
    if part in _CALIBRATION:
        tiles, sentence = headline.of_calibration(result, slice), result.calibration_finding(slice)
    else:
        tiles, sentence = headline.of_accuracy(result, state.metric), result.finding
    keys = _keys(result, found, part)
    cards = [exhibit_panel(found, key, half=bool(_SQUARE.fullmatch(key))) for key in keys]
    notes = [caution for caution in cautions if caution == BY_YEAR]
    words = reading(sentence, [each for each in cautions if each not in notes], [result.design, *notes])
    return [part_buttons(parts, state), *lead(tiles, words, cards, beside=2 if part in _CALIBRATION else 1)]


def _keys(result: Validation, found: Exhibits, part: str) -> list[str]:
    if part == "summary":
        return ["models", *(["differences-chart"] if any(map(is_staging, result.models)) else []), "scores"]
    if part == "groups":
        return [*(key for key in found if re.fullmatch(r"calibration(-\d+)?", key)), "calibration-table"]
    return list(_CARDS[part])
