"""The derived variables of an analysis, for its methods."""

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import formula_in_labels
from survpath.cohort.derived.functions import FUNCTIONS


def derived_variables(cohort: Cohort) -> list[str]:
    """Each formula under its columns' labels, and then what its functions mean."""
    derivations = (*cohort.derived, *cohort.derived_extras)
    if not derivations:
        return []
    found = ["Derived variables used only each visit and the same patient's earlier ones."]
    for derivation in derivations:
        label = cohort.label(derivation.name)
        formula = formula_in_labels(cohort, derivation)
        unit = f" ({label.unit})" if label.unit else ""
        found.append(f"“{label.text}”{unit} was {formula}.")
    if cohort.derived_extras:
        found.append(f"The map did not use {_labels(cohort, [each.name for each in cohort.derived_extras])}.")
    functions = dict.fromkeys(name for derivation in derivations for name in derivation.functions)
    found += [f"The function {name} gives {FUNCTIONS[name].meaning}." for name in functions if FUNCTIONS[name].meaning]
    if dated := dict.fromkeys(name for derivation in derivations for name in derivation.dated):
        found.append(f"{_labels(cohort, list(dated))} counted only from the visit after it was recorded.")
    if cohort.undefined:
        names = _labels(cohort, list(cohort.undefined))
        found.append(
            f"At some visits a formula had no answer, as in a division by zero ({names}). "
            "The map set those visits apart, and gave them neither an earlier value nor the typical one."
        )
    return found


def _labels(cohort: Cohort, names: list[str]) -> str:
    return formatting.listing([cohort.label(name).text for name in names])
