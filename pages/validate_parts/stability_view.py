"""The Stability tab: do the forks come back in other samples, and survive another period or handling of gaps?"""

from typing import Any

from components.charts.exhibit import exhibit_panel
from components.layout.workbench import lead, own_cautions
from components.runtime.address import link
from components.runtime.state import State
from pages.validate_parts import headline
from pages.validate_parts.reading import current_part, part_buttons, reading
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.report.exhibits.base import Exhibits
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.stability import Stability

VIEW = "stability"
_PARTS = {"samples": "Other samples of patients", "choices": "Other periods and gaps"}
_NO_FORKS = "A risk map has no forks; this is the survival path of the same visits."


def tries_choices(state: State) -> bool:
    return state.view == VIEW and current_part(_PARTS, state) == "choices"


def results(result: Stability | Sensitivity | None, found: Exhibits, model: Map, state: State) -> list[Any]:
    buttons = part_buttons(_PARTS, state)
    if result is None:
        return [buttons, *lead([], reading("Do this map's forks hold?"), [])]
    cautions = own_cautions(result.cautions, model.phrases)
    if not isinstance(model, SurvivalPath):
        cautions.append(_NO_FORKS)
    if isinstance(result, Sensitivity):  # its table needs the whole width
        cards = [exhibit_panel(found, key) for key in found] if result.forks and result.variants else []
        return [buttons, *lead(headline.of_sensitivity(result), reading(result.finding, cautions), cards, beside=0)]
    to_the_map = link("See on the map", "/", {"view": None, "model": None}, "button")
    words = reading(result.finding, cautions, action=to_the_map)
    return [buttons, *lead(headline.of_stability(result), words, [exhibit_panel(found, key) for key in found])]
