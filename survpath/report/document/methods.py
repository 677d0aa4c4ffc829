"""The methods of an analysis in prose, written from the settings that it really had."""

from collections.abc import Sequence

from survpath import formatting
from survpath.cohort.column_values import values_of
from survpath.compare.all_causes import AllCauses
from survpath.compare.comparison import Comparison
from survpath.compare.cox_results import CoxTable
from survpath.compare.overview import TreatmentOverview
from survpath.paths.base import Map
from survpath.paths.edits import FLATTERED
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.rules import Levels
from survpath.report.document.answers import Result
from survpath.report.document.curve_methods import curve_methods
from survpath.report.document.derived_methods import derived_variables
from survpath.report.document.reviewer_methods import cox_methods
from survpath.report.document.risk_methods import scoring
from survpath.stats.gaps import COMMON_SHARE, FEWEST_GAPS, LATER_P, LATER_RATIO
from survpath.version import __version__

_MISSED_WINDOW = {
    "stop": "A window with no visit ended the patient's path.",
    "carry": "A patient still followed at the end of a window with no visit entered there, with their latest values.",
    "rejoin": "A patient with no visit in a window counted in none of that slice's nodes, passed any fork there on "
    "their latest values, and was counted again at their next visit.",
}


def methods(model: Map) -> list[str]:
    """How the map was made, in paragraphs."""
    paragraphs = [_slicing(model)]
    if isinstance(model, SurvivalPath):
        paragraphs = [[*_slicing(model), *_gaps(model), *_later_gaps(model), *_cutoffs(model)], _splitting(model)]
        paragraphs.append(_editing(model))
    elif isinstance(model, RiskMap):
        paragraphs.append(scoring(model))
    paragraphs.append(derived_variables(model.cohort))
    if model.cohort.endpoint.definition:
        paragraphs.append([model.cohort.endpoint.definition])
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def question_methods(results: Sequence[Result]) -> list[str]:
    """How the questions were answered, in paragraphs."""
    paragraphs = [cox_methods(results)]
    if comparisons := [result for result in results if isinstance(result, Comparison)]:
        paragraphs.append(list(dict.fromkeys(words for each in comparisons for words in _comparing(each))))
    paragraphs += _treating(results)
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _slicing(model: Map) -> list[str]:
    settings = model.settings
    before, after = (formatting.number(share * settings.period) for share in settings.window)
    found = [f"The analysis used survpath {__version__}."]
    if settings.slices == 1:
        return [*found, f"Each patient entered once, at {model.phrases.moment(1)}."]
    found += [
        f"Each patient's visits were cut into at most {settings.slices} slices, {formatting.number(settings.period)} "
        f"days apart. A slice took the earliest unused visit from {before} days before to {after} days after its due "
        "day.",
        _MISSED_WINDOW[settings.gaps],
    ]
    if model.start:
        found.append(f"Each patient's slices were renumbered from {model.phrases.moment(1)}.")
    return found


def _editing(model: SurvivalPath) -> list[str]:
    results = model.edit_results
    if not results:
        return []
    found = ["The map was then edited as follows, and regrown around the edits.", *(each.sentence for each in results)]
    if any(each.edit["do"] == "merge-alike" for each in results):
        found.append(
            "Two nodes of one slice fared alike if the 90% interval of their hazard ratio lay within that margin "
            "either way, and the 95% interval held 1; the surest pair was pooled first."
        )
    return [*found, FLATTERED] if any(each.moves_patients for each in results) else found


def _gaps(model: SurvivalPath) -> list[str]:
    filled = "the median or commonest level at the first visit"
    any_filled = model.filled.to_numpy().any()
    if not model.gaps_apart:
        return [f"A missing value took the patient's latest earlier one, or else {filled}."] if any_filled else []
    names = formatting.listing([model.cohort.label(name).text for name in model.gaps_apart])
    found = [
        "A missing value took the patient's latest earlier one.",
        f"Where a variable was unknown at the first visit for at least {FEWEST_GAPS} patients, and these were at least "
        f"{formatting.percent(COMMON_SHARE)} of all or differed in {model.cohort.endpoint.survival} by the log-rank "
        f"test ({names}), patients with no value yet formed a branch of their own, and the cutoff or merger was "
        "learned without them. Its values and its being known were tested separately.",
    ]
    if any_filled:
        found.append(f"Any other unknown value took {filled}.")
    return found


def _later_gaps(model: SurvivalPath) -> list[str]:
    if not model.later_gaps_apart:
        return []
    names = formatting.listing([model.cohort.label(name).text for name in model.later_gaps_apart])
    return [
        f"For {names}, not being measured at a later visit was associated with the outcome (hazard ratio beyond "
        f"{LATER_RATIO} either way and corrected p < {LATER_P}, stratified by time and the earlier value). Patients "
        "not measured at a fork's visit then formed a branch of their own, unless their earlier values told more."
    ]


def _cutoffs(model: SurvivalPath) -> list[str]:
    settings = model.settings

    def worded(name: str) -> str:
        column = values_of(model.cohort, name)
        return f"{column.label.text} {column.with_unit(column.cut_figure(model.cutoffs[name]))}"

    def listed(names: list[str]) -> str:
        return "; ".join(map(worded, names))

    found = []
    learned = [name for name in model.cutoffs if name not in settings.cutoffs]
    first_visits = model.cohort.variables.iloc[model.cohort.first_row[:-1]]
    endpoint = model.cohort.endpoint
    event = f"“{endpoint.cause}”" if endpoint.is_one_cause else endpoint.event
    by_youden = [name for name in learned if first_visits[name].nunique() > 2]
    if by_youden:
        whose = "derivation set" if model.cohort.sets else "whole cohort"
        found.append(
            f"Numeric variables were cut in two at the {whose}'s first visit, at the greatest Youden index of the "
            f"time-dependent ROC curve for {event} within {model.phrases.horizon} ({listed(by_youden)}); high is "
            "above the cutoff."
        )
    if len(by_youden) < len(learned):
        found.append("Variables with at most two values at the first visit were cut at the lower.")
    if fixed := [name for name in model.cutoffs if name in settings.cutoffs]:
        found.append(f"The analyst fixed these cutoffs: {listed(fixed)}.")
    if any(isinstance(rule, Levels) and rule.learned for rule in model.rules):
        found.append(
            f"Categories with more than {settings.max_branches} levels were ordered by {endpoint.survival} at the "
            "first visit and merged where the log-rank statistic peaked. At every slice they also had to differ "
            "with their levels apart."
        )
    return found


def _splitting(model: SurvivalPath) -> list[str]:
    settings = model.settings
    correction = (
        "after Holm's correction across the variables and a correction for the cutoff search (Miller and Siegmund), "
        "which at later slices was weighted by the evidence shared with the search"
        if settings.adjust
        else "with no correction for multiple testing"
    )
    return [
        f"A node's patients were split on their next slice's values if at least {settings.min_split} of them reached "
        f"it. A variable competed if it left at least {formatting.count(settings.min_node, 'patient')} on each side "
        f"and its log-rank p was below {formatting.number(settings.alpha)}, {correction}.",
        f"Of two variables correlated at |r| ≥ {formatting.number(settings.max_correlation)}, the one with the worse "
        "Cox AIC was dropped. The rest entered a Cox model (Efron's ties) with backward elimination by AIC, and the "
        "node split on the variable whose removal cost the most likelihood. Treatments never split a node.",
        curve_methods(model.cohort.endpoint),
    ]


def _comparing(result: Comparison) -> list[str]:
    if result.group_set.undated:  # it gives no survival figure
        return []
    found = [
        f"Median follow-up is the reverse Kaplan-Meier estimate, and mean {result.endpoint.survival} is restricted "
        "to the time stated."
    ]
    if any(not test.withheld and test.method == "log-rank" for test in result.pairs):
        found.append("Groups with no patients in common were compared by the log-rank test.")
    if len(result.pairs) > 1:
        found.append("Pairwise p-values were adjusted by Holm's method.")
    if result.ratios.rows:
        found.append("Hazard ratios are from Cox models, with proportional hazards tested on Schoenfeld residuals.")
    if result.ratios.clustered:
        found.append("Where groups shared patients, errors were clustered by patient.")
    if result.group_set.shared == "exclude" and result.n_shared:
        found.append(
            "Where stated, a patient in several groups was kept only in the one that they entered first, and in none "
            "if they entered two at one visit."
        )
    if result.adjusted.method:
        found.append(result.adjusted.method)
    if result.overall.selected or any(test.selected for test in result.pairs):
        found.append("A p-value marked “selected” is too small, since the map chose those groups for their difference.")
    if result.incidence:
        found.append("Cumulative incidence with competing events is the Aalen-Johansen estimate.")
        found.append(f"{AllCauses.beside(result.endpoint).title} counts every cause as an event.")
    return found


def _treating(results: Sequence[Result]) -> list[list[str]]:
    """A paragraph for each treatment and comparator."""
    paragraphs: dict[tuple[str, ...], list[str]] = {}
    for result in results:
        if not isinstance(result, Comparison | CoxTable):
            first = result.associations[0] if isinstance(result, TreatmentOverview) else result
            paragraphs.setdefault(tuple(arm.name for arm in first.arms), []).extend(result.methods)
    return [list(dict.fromkeys(sentences)) for sentences in paragraphs.values()]
