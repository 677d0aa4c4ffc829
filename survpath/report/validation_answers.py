"""A validation as a section of a report: its exhibits, its methods, and the Python that repeats it."""

from collections.abc import Sequence

from survpath import text
from survpath.paths.base import Map
from survpath.report.answers import Answer
from survpath.report.recipe import call
from survpath.report.validation_exhibits import stability_exhibits, validation_exhibits
from survpath.validate.results import Validation
from survpath.validate.rivals import TREES
from survpath.validate.scoring import FEWEST_DEATHS, FEWEST_PATIENTS, SAMPLES
from survpath.validate.stability import Stability

Check = Validation | Stability
_TITLES = {
    "cross": "Cross-validation",
    "later": "Validation on later years",
    "external": "Validation on another cohort",
}
_FUNCTIONS = {"cross": "sp.cross_validate", "later": "sp.validate_later", "external": "sp.validate_external"}


class _Code:
    """Stands in a call as it is written."""

    def __init__(self, code: str) -> None:
        self._code = code

    def __repr__(self) -> str:
        return self._code


def check_answer(result: Check) -> Answer:
    if isinstance(result, Stability):
        return Answer("Stability of the forks", result.finding, list(result.cautions), stability_exhibits(result))
    exhibits = {key: build for key, build in validation_exhibits(result).items() if not key[-1].isdigit()}
    return Answer(_TITLES[result.kind], f"{result.finding} {result.design}", list(result.cautions), exhibits)


def check_lines(results: Sequence[Check]) -> str:
    """What follows the recipe of `model`."""
    lines = []
    for result in results:
        plan, model = result.plan.model_dump(mode="json"), _Code("model")
        if isinstance(result, Stability):
            lines += [f"stability = {call('sp.fork_stability', model, **plan)}", "print(stability.table)"]
            continue
        other = [_Code(result.source or "sp.load(...)")] * (result.kind == "external")
        lines += [
            f"{result.kind} = {call(_FUNCTIONS[result.kind], model, *other, **plan)}",
            f"print({result.kind}.table)",
        ]
    return "".join(f"\n{line}" for line in lines)


def check_methods(model: Map, results: Sequence[Check]) -> list[str]:
    paragraphs = []
    if validations := [result for result in results if isinstance(result, Validation)]:
        keys = {key for result in validations for key in result.models}
        rivals = {
            "cox": "The Cox model was fitted over all slices on the uncut values, with a baseline for each slice.",
            "forest": f"The survival forest had {TREES} trees, on each visit's values, the first's and the slice.",
        }
        scoring = (
            f"Predictions from each slice with at least {FEWEST_PATIENTS} patients and {FEWEST_DEATHS} deaths were "
            "scored by Harrell's C, and by Uno's C, the cumulative/dynamic AUC and the Brier score at "
            f"{model.phrases.horizon}, weighted by the inverse probability of censoring. Pairs were formed "
            f"within folds. The 95% intervals are percentiles over {SAMPLES} bootstrap samples of the tested "
            "patients, with the predictions held fixed."
        )
        paragraphs.append(" ".join([scoring, *(words for key, words in rivals.items() if key in keys)]))
    for result in results:
        if isinstance(result, Stability):
            paragraphs.append(
                f"In each of {text.count(result.refits, 'bootstrap sample')} of patients, the cutoffs were learned "
                "again and each fork was decided again for the patients of its node. A patient drawn several times "
                "counted once in the log-rank tests, and as often as drawn in the cutoff search and the Cox models."
            )
    return paragraphs
