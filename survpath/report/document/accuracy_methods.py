"""How a validation's differences, subgroups, smooth calibration and decision curves were made, in prose."""

from collections.abc import Sequence

from survpath.cohort.endpoint import Endpoint
from survpath.stats.calibration import RISK_LIMIT
from survpath.validate.differences import is_staging
from survpath.validate.results import Validation
from survpath.validate.trials import FEWEST_DEATHS, FEWEST_PATIENTS


def accuracy_methods(results: Sequence[Validation], endpoint: Endpoint) -> list[str]:
    paragraphs = [_comparisons(results, endpoint)]
    if any(result.smooth for result in results):
        paragraphs.append(f"{_calibration(endpoint)} {_decisions(endpoint)}")
    return [paragraph for paragraph in paragraphs if paragraph]


def _comparisons(results: Sequence[Validation], endpoint: Endpoint) -> str:
    found = []
    if any(result.differences for result in results):
        found.append(
            "Differences between models were taken within the same bootstrap samples, with no adjustment for their "
            "number."
        )
    if any(is_staging(each.model) for result in results for each in result.smooth):
        found.append(
            "A staging system's risks came from a Cox model of the stage alone in the training patients. It was "
            "scored, and set against the other models, on the visits with a known stage."
        )
    if any(result.subgroups for result in results):
        found.append(
            f"Subgroups were formed by the values at the first slice, and scored if they had {FEWEST_PATIENTS} "
            f"patients and {endpoint.count(FEWEST_DEATHS)}. A subgroup's C compared only its own patients, and "
            "weighted each slice by the subgroup's share of that slice's comparable pairs."
        )
    if any(each.horizon != result.horizon for result in results for each in result.horizon_scores):
        found.append("The AUC at other horizons used the same ranking, without refitting.")
    return " ".join(found)


def _calibration(endpoint: Endpoint) -> str:
    words = (
        f"For calibration, {endpoint.event} by the horizon was regressed on the complementary log-log of the predicted "
        f"risk (held within {RISK_LIMIT:g} of 0 and 1), in a binomial model with that link. Visits were weighted by "
        "the inverse probability of censoring, estimated within up to ten groups of similar prediction. A linear term "
        "gave the calibration slope, and a restricted cubic spline with three knots the smooth curve (a line, for two "
        "distinct predictions). The ratio of observed to expected set the weighted events against the sum of the "
        "predicted risks. The integrated calibration index (ICI) was the mean distance between prediction and curve; "
        "its interval is the ICI plus or minus the 95th percentile of the bootstrap curves' mean distance from the "
        "fitted one. The slope's interval is normal, with the bootstrap's standard error. Each bootstrap sample drew "
        "patients with all their visits."
    )
    if endpoint.competing:
        words += " Competing events were censored, so these risks are cause-specific and not cumulative incidences."
    return words


def _decisions(endpoint: Endpoint) -> str:
    estimate = "the Kaplan-Meier estimate of their risk"
    if endpoint.competing:
        estimate = (
            f"the Aalen-Johansen estimate of their cumulative incidence of “{endpoint.cause}”, so that a patient with "
            "a competing event counted as treated needlessly"
        )
    return (
        "Decision curves give the net benefit of treating those whose predicted risk reached each threshold, from "
        f"{estimate}."
    )
