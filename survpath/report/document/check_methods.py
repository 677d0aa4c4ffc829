"""How each check in a report was made, in prose, from its result."""

from collections.abc import Sequence

from survpath import formatting
from survpath.cohort.chances import every_cause_note, with_all_causes
from survpath.cohort.endpoint import Endpoint
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.cause import INNER_FOLDS
from survpath.prognosis.directions import CLEARLY
from survpath.prognosis.regressors import CONSTANT, NAMES
from survpath.prognosis.study import RegressorStudy
from survpath.report.document.accuracy_methods import accuracy_methods
from survpath.report.document.check_answers import Check
from survpath.report.document.reviewer_methods import sensitivity_methods
from survpath.report.document.sets_answers import sets_methods
from survpath.similar.ranking import Ranking
from survpath.similar.settings import METHODS
from survpath.validate.baselines import TREES
from survpath.validate.results import Validation
from survpath.validate.scoring import FEWEST_DEATHS, FEWEST_PATIENTS, SAMPLES
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import Stability

_INTERVALS = (
    f"The 95% intervals are percentiles over {SAMPLES} bootstrap samples of the tested patients, with the predictions "
    "held fixed."
)
_BASELINES = {
    "cox": "The Cox model was fitted over all slices on the uncut values, with a baseline for each slice. Where "
    "its terms were too many for the events, it kept those that predicted the outcome in the training patients.",
    "forest": f"The survival forest had {TREES} trees, on each visit's values, the first's and the slice.",
}
_BASELINES_GAPS = (
    "In the models set beside the maps, a variable's gaps were a term of their own where they were common or told the "
    "outcome among the training patients."
)


def check_methods(results: Sequence[Check], endpoint: Endpoint) -> list[str]:
    paragraphs = []
    validations = [result for result in results if isinstance(result, Validation)]
    for result in results:
        if isinstance(result, SetsValidation):
            paragraphs.append(sets_methods(result))
            validations += result.scores.values()
    paragraphs += [_design(result) for result in results if isinstance(result, Validation)]
    if validations:
        paragraphs.append(_scoring(validations, endpoint))
        paragraphs += accuracy_methods(validations, endpoint)
    if any(isinstance(each, Calibration) for each in results) or any("prognosis" in v.models for v in validations):
        paragraphs.append(_prognosis(endpoint))
    for result in results:
        match result:
            case Stability():
                paragraphs.append(_resampling(result))
            case Sensitivity():
                paragraphs.append(sensitivity_methods(result))
            case Ranking():
                paragraphs.append(f"{_ranking(result, endpoint)} {every_cause_note(endpoint)}".strip())
            case Calibration():
                paragraphs.append(f"{_ranges(result, with_all_causes(endpoint))} {every_cause_note(endpoint)}".strip())
            case RegressorStudy():
                paragraphs.append(_regressors(result, endpoint))
    return list(dict.fromkeys(paragraphs))


def _design(result: Validation) -> str:
    if result.subject != "path" or "tiers" not in result.models:
        return result.design
    return (
        f"{result.design} The map was set beside a risk map: a points card from an elastic-net Cox model of the same "
        "variables, whose total was also cut into tiers."
    )


def _scoring(results: Sequence[Validation], endpoint: Endpoint) -> str:
    found = [
        f"Predictions from each slice with at least {FEWEST_PATIENTS} patients and {endpoint.count(FEWEST_DEATHS)} "
        "were scored by Harrell's C."
    ]
    horizons = [formatting.duration(result.horizon) for result in results if any(size.timed for size in result.sizes)]
    if horizons:
        found.append(
            "Uno's C, the cumulative/dynamic AUC and the Brier score were taken at "
            f"{formatting.listing(list(dict.fromkeys(horizons)))}, weighted by the inverse probability of censoring."
        )
    if any(result.kind == "cross" for result in results):
        found.append("In cross-validation, pairs were formed within folds.")
    found.append(_INTERVALS)
    if any("prognosis" in result.models for result in results):
        found.append(
            f"The patient's prognosis was scored on the same visits, by its {endpoint.survival} at the horizon; for "
            "ranking, the calendar's share of it was left out."
        )
    baselines = [words for key, words in _BASELINES.items() if any(key in result.models for result in results)]
    if baselines:
        found += [*baselines, _BASELINES_GAPS]
    return " ".join(found)


def _prognosis(endpoint: Endpoint) -> str:
    causes = " Each competing cause had such a model of its own, and the hazards were added." * bool(endpoint.competing)
    return (
        f"The patient's prognosis was a landmark model of the hazard of {endpoint.event}, with every visit as a row "
        "and the clock starting there. Its additive score had piecewise-linear terms for each variable's latest value, "
        "and terms for its changes, for gaps, for earlier treatments, for visit timing and, with dated "
        "visits, for the calendar. Coefficients could change steadily over follow-up, and were shrunk by normal priors "
        "whose widths were estimated from the data. An effect was held monotone unless the data contradicted that by "
        f"{CLEARLY:g} standard errors. The score's weight and the baseline hazard were estimated from scores that were "
        f"cross-validated in {INNER_FOLDS} folds of the training patients.{causes}"
    )


def _resampling(result: Stability) -> str:
    return (
        f"In each of {formatting.count(result.refits, 'bootstrap sample')} of patients, the cutoffs were learned again "
        "and each fork was decided again for the patients of its node. A patient drawn several times counted once in "
        "the log-rank tests, and as often as drawn in the cutoff search and the Cox models."
    )


def _ranking(result: Ranking, endpoint: Endpoint) -> str:
    plan = result.plan
    measures = "; ".join(METHODS[score.method] for score in result.scores)
    return (
        f"Measures of similarity ({measures}) were cross-validated by patient, in {plan.folds} folds with "
        f"{formatting.count(plan.repeats, 'repeat')}. A held-out patient was ranked by the restricted mean "
        f"{with_all_causes(endpoint).survival} of their {plan.k:,} nearest training patients at the same slice (at "
        "most half of that slice), and the ranking was scored by Harrell's C. "
        f"Differences are against “{METHODS[result.reference]}”. {_INTERVALS}"
    )


def _ranges(result: Calibration, endpoint: Endpoint) -> str:
    return (
        f"To check its lengths of {endpoint.survival}, the prognosis was refitted in {result.folds} folds by patient. "
        f"The share of held-out visits that were followed by {endpoint.event} before each predicted percentile was "
        "estimated by the Kaplan-Meier method, on the scale of the model's percentiles. Its Brier score at "
        f"{formatting.duration(result.horizon)} was set against that of the training patients' one "
        f"{endpoint.survival} curve. {_INTERVALS}"
    )


def _regressors(result: RegressorStudy, endpoint: Endpoint) -> str:
    names = "; ".join(name for key, name in NAMES.items() if key != CONSTANT)
    target = "the logarithm of the days left" if result.plan.log_time else "the days left"
    visit = "a random visit" if result.plan.reference == "random" else "the last visit"
    return (
        f"Among {formatting.count(result.studied, 'patient')} who {endpoint.happened}, regressors ({names}) predicted "
        f"{target} from {visit}, in {result.folds} folds by patient. They were scored by their median relative "
        "error, against a constant prediction. P-values were adjusted by Holm's method over the whole study."
    )
