"""The names, colours and titles that all the exhibits of a validation share."""

from survpath import formatting, tables
from survpath.report.charts.palette import GREY, GROUP_COLOURS
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.model_comparison import NAMES
from survpath.validate.results import ALL_SLICES, UNINFORMED, Metric, Validation

METRICS: dict[Metric, str] = {
    "harrell": "Harrell's C",
    "uno": "Uno's C",
    "auc": "AUC",
    "brier": "Brier score",
    "placed": "Share placed",
}
UNSCORED = tables.Withheld("too few")
INTERVALS = "Intervals are 95%, from resampling patients."
_COLOURS = (*GROUP_COLOURS, "#00838f", "#6b7a00")  # seven models and three staging columns


def two_decimals(value: float) -> str:
    return formatting.fixed(value, 2)


def in_points(share: float) -> str:
    return formatting.fixed(100 * share, 1)


def _write_ratio(ratio: Estimate) -> str:
    return formatting.interval(ratio, two_decimals, to=ratio.lower < 0)  # a slope may be negative


RATIO_CI = tables.estimate(_write_ratio)


def model_name(result: Validation, model: str) -> str:
    if model == UNINFORMED:
        return "No information"
    is_the_map = model == result.subject != "prognosis"
    return f"{result.models[model]} ({result.subject_name})" if is_the_map else result.models[model]


def model_colour(result: Validation, model: str) -> str:
    """The same for a model in every figure, with or without the forest."""
    if model == UNINFORMED:
        return GREY
    order = list(NAMES | result.models)
    return _COLOURS[order.index(model) % len(_COLOURS)]


def accuracy_metric(metric: Metric) -> Metric:
    """The share placed is no measure of accuracy."""
    return "harrell" if metric == "placed" else metric


def metric_title(result: Validation, metric: Metric) -> str:
    horizon = formatting.duration(result.horizon)
    if metric == "uno":
        return f"{METRICS[metric]} to {horizon}"
    if metric in ("auc", "brier"):
        return f"{METRICS[metric]} at {horizon}"
    return METRICS[metric]


def visits_in_words(result: Validation, slice: int) -> str:
    return "all visits" if slice == ALL_SLICES else formatting.slice_heading(slice, result.period).lower()


def too_few_at_horizon(result: Validation) -> str:
    horizon = formatting.duration(result.horizon)
    return f"Too few patients {result.endpoint.happened} within {horizon}, or were followed beyond it, to give this."
