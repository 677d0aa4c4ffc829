"""The test sets in a report: their methods, and the Python that repeats them."""

from collections.abc import Mapping
from typing import Any

from survpath import formatting
from survpath.report.document.python_lines import Code, call
from survpath.validate.column_matching import Match
from survpath.validate.sets_results import SetsValidation


def sets_methods(result: SetsValidation) -> str:
    found = [
        result.design,
        "The maps with their cutoffs and filled gaps, the prognosis and the Cox model were learned from the derivation "
        "set alone, and applied unchanged to each test set. In the derivation set they were cross-validated by "
        f"patient, in {result.plan.folds} folds.",
    ]
    if result.plan.staging:
        cohort = result.model.cohort
        labels = {name: cohort.label(name).text for name in result.plan.staging}
        found.append(
            f"The models were set against {formatting.listing(list(labels.values()))}. The order of each staging "
            "system's levels, and their survival, were learned from the derivation set too. Each difference from a "
            "staging system was taken within the same bootstrap samples."
        )
        if shared := [label for name, label in labels.items() if name in cohort.variables]:
            found.append(f"The models' own candidate predictors included {formatting.listing(shared)}.")
    if any(each.source is not None for each in result.sets):
        found.append(
            "A patient of another cohort was left out if their id was in the derivation set, unless the ids were "
            "serial numbers and the two records' visits did not agree."
        )
    return " ".join(found)


def sets_call(result: SetsValidation) -> str:
    """It follows the recipe of `cohort` and `model`."""
    options: dict[str, Any] = result.plan.model_dump(mode="json", exclude={"forest", "in_full"})
    others = [each for each in result.sets if each.source is not None]
    if others:
        options["others"] = {each.name: Code(each.source or "sp.load(...)") for each in others}
    if columns := {each.name: _briefly(each.columns) for each in others if each.columns}:
        options["columns"] = columns
    return call("sp.validate_sets", Code("model"), **options)


def _briefly(matches: Mapping[str, Match]) -> dict[str, Match | str | None]:
    return {name: match if match.levels or match.factor else match.column for name, match in matches.items()}
