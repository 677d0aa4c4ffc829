"""How a risk map was made, in prose."""

from survpath import formatting
from survpath.paths.risk.card import POINTS_TO_DOUBLE
from survpath.paths.risk.card_columns import ALPHA
from survpath.paths.risk.card_fit import FOLDS
from survpath.paths.risk.model import RiskMap
from survpath.report.document.curve_methods import curve_methods


def scoring(model: RiskMap) -> list[str]:
    choice, card, survival = model.choice, model.card, model.cohort.endpoint.survival
    found = [
        "Each numeric variable was given up to seven round thresholds near its quantiles, and each category an "
        "indicator for every level; one with many levels competed only if they differed as a whole. A missing value "
        "took the patient's latest earlier one, or else the median or commonest level at the first visit. Treatments "
        "were not scored.",
        *_unknown_lines(model),
        *_later_gap_rows(model),
        f"A card was fitted only if a variable was associated with {survival} (score test within slices, clustered "
        f"by patient, with Holm's correction, p < {formatting.number(ALPHA)}).",
    ]
    if choice.penalty is None or not card.items:
        found.append("No variable earned points, so all patients share one tier.")
    else:
        lasso, ridge = choice.penalty
        whose = "derivation set" if model.cohort.sets else "whole cohort"
        found += [
            f"The {whose}'s visits in all slices, with {formatting.count(choice.candidates, 'variable')}, entered "
            f"one elastic-net Cox model (Efron's ties) of {survival} from each visit; a coefficient could only take "
            "the sign of its unadjusted association.",
            f"Cross-validation by patient ({FOLDS} folds, seed {model.settings.seed}) chose the penalty (lasso "
            f"{lasso:.1f}, ridge {formatting.number(ridge)}) and {'kept' if choice.history else 'left out'} the "
            "previous visit's values.",
            f"Log hazard ratios were rounded to whole points, {POINTS_TO_DOUBLE} to a doubling, and the total was cut "
            f"into {formatting.count(len(card.tiers), 'tier')}, shared by all slices, where the least concordance was "
            "lost.",
        ]
    return [*found, f"A node is a tier at a slice. {curve_methods(model.cohort.endpoint)}"]


def _unknown_lines(model: RiskMap) -> list[str]:
    if not model.gaps_apart:
        return []
    labels = formatting.listing([model.cohort.label(name).text for name in model.gaps_apart])
    return [
        f"The exception was {labels}, where gaps at the first visit were common or associated with the outcome: a "
        "value not yet recorded was scored on a line of its own."
    ]


def _later_gap_rows(model: RiskMap) -> list[str]:
    if not model.later_gaps_apart:
        return []
    labels = formatting.listing([model.cohort.label(name).text for name in model.later_gaps_apart])
    return [
        f"For {labels}, not being measured at a later visit was associated with the outcome, given the earlier value, "
        "and was scored on a row of its own."
    ]
