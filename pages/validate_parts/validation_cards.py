"""What the Validate page shows of a validation: its figures first, and its long tables a click away."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls
from components.layout.widgets import figure_tile
from components.runtime.address import bound
from components.state.maps import column_options
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.validation_words import in_points, two_decimals
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.cross import patients_tested
from survpath.validate.differences import is_staging
from survpath.validate.plans import MOST_SUBGROUP_COLUMNS
from survpath.validate.results import Validation
from survpath.validate.subgroups import usual_subgroups


def cards(result: Validation, found: Exhibits, view: str, slice: int) -> list[Any]:
    """Any view but "accuracy" and "calibration" shows both."""
    if view == "accuracy":
        return _accuracy(result, found)
    if view == "calibration":
        return [_tiles(result, slice), *_calibration(found)]
    first, *rest = _accuracy(result, found)
    return [first, *_calibration(found), *rest]


def subgroup_choice(cohort: Cohort) -> Any:
    columns = column_options(cohort, lambda name: name not in cohort.extras or cohort.extras[name].dtype.kind != "M")
    usual = [cohort.label(name).text for name in usual_subgroups(cohort)]
    hint = f"By default {formatting.listing(usual)}" if usual else "A column, such as hospital"
    return controls.several(
        "Subgroups", columns, bound("subgroups", []), searchable=True, maxValues=MOST_SUBGROUP_COLUMNS, placeholder=hint
    )


def in_full_choice(cohort: Cohort) -> Any:
    """Only a large cohort is tested in part."""
    if patients_tested(cohort) == cohort.n_patients:
        return None
    return controls.switch("Test every patient, in every repeat (much slower)", bound("in_full", False))


def _accuracy(result: Validation, found: Exhibits) -> list[Any]:
    has_staging, chart = any(map(is_staging, result.models)), ["differences-chart"]
    shown, folded = (chart, []) if has_staging else ([], chart)
    return [
        *(exhibit_panel(found, key) for key in ("models", *shown, "by-slice", "subgroups-chart", "scores")),
        _folded("Differences between the models", found, [*folded, "differences"]),
        _folded("Scores by visit and horizon", found, ["slice-scores", "slice-horizon"]),
        _folded("Subgroups in figures", found, ["subgroups"]),
    ]


def _calibration(found: Exhibits) -> list[Any]:
    """The groups' charts show survival, so they stand apart from the two that show risk."""
    in_groups = [key for key in found if re.fullmatch(r"calibration(-\d+)?", key)]
    return [
        *(exhibit_panel(found, key, half=True) for key in ("smooth-calibration", "decision-curves")),
        exhibit_panel(found, "calibration-measures"),
        _folded("Calibration of each model in groups", found, ["calibration-table"], halves=in_groups),
    ]


def _tiles(result: Validation, slice: int) -> html.Div | None:
    own = result.smooth_of(slice=slice)
    if own is None:
        return None
    tiles = [
        _tile("Observed / expected", own.ratio, two_decimals, "1 is right"),
        _tile("Calibration slope", own.slope, two_decimals, "1 is right"),
        _tile("Mean error, in points", own.ici, in_points, "0 is right"),
    ]
    return html.Div(tiles, id="headline", className="tiles across")


def _tile(label: str, estimate: Estimate, write: Callable[[float], str], ideal: str) -> html.Div:
    value, lower, upper = map(write, estimate)
    ends = "" if math.isnan(estimate.lower) else f"95% CI {formatting.span(lower, upper, to=True)}; "
    return figure_tile(label, value, ends + ideal)


def _folded(summary: str, found: Exhibits, keys: list[str], halves: Sequence[str] = ()) -> html.Details | None:
    panels = [exhibit_panel(found, key, half=key in halves) for key in (*halves, *keys)]
    if not any(panel is not None for panel in panels):
        return None
    return html.Details([html.Summary(summary), html.Div(panels, className="exhibits")], className="folded across")
