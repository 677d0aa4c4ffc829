"""How to work a derived variable out by hand, for the calculator's fields. The shared file runs no formula."""

import ast
import re
from collections.abc import Iterator

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.derived.derivation import Derivation
from survpath.cohort.derived.deriving import formula_in_labels, needed_for
from survpath.cohort.derived.functions import FUNCTIONS
from survpath.cohort.derived.scores import UNITS, unit_called
from survpath.cohort.derived.syntax import parse

_READY_SCORES = ("albi", "nlr", "child_pugh")  # their texts are units


def working_out(cohort: Cohort, name: str) -> str:
    """Its definition, after those of the derived variables that it builds on."""
    sentences = (each for step in needed_for(cohort, [name]) for each in _definition(cohort, step))
    return " ".join(dict.fromkeys(sentences))


def _definition(cohort: Cohort, derivation: Derivation) -> Iterator[str]:
    inputs = formatting.listing([values_of(cohort, name).title for name in derivation.inputs])
    opening = f"{cohort.label(derivation.name).text}, from {inputs}, is"
    meanings = {name: FUNCTIONS[name].meaning for name in derivation.functions if FUNCTIONS[name].meaning}
    if meanings and _is_plain_call(derivation):
        first, (meaning,) = cohort.label(derivation.inputs[0]).text, meanings.values()
        yield f"{opening} {first.join(re.split(r'(?<![a-z])x(?![a-z])', meaning))}."
    else:
        yield f"{opening} {formula_in_labels(cohort, derivation)}."
        yield from (f"Here {FUNCTIONS[name].usage} gives {meaning}." for name, meaning in meanings.items())
    for name, meaning in meanings.items():
        if name in _READY_SCORES:
            yield from _conversions(derivation, meaning)
    for name in derivation.dated:
        yield f"{cohort.label(name).text} counts only from the visit after it was given."


def _is_plain_call(derivation: Derivation) -> bool:
    """Of one function on columns and their units, so that its meaning says it all."""
    formula = parse(derivation.formula)
    if not isinstance(formula.tree, ast.Call) or not all(isinstance(each, ast.Name) for each in formula.tree.args):
        return False
    return len(formula.tree.args) == 1 or derivation.functions[0] in _READY_SCORES


def _conversions(derivation: Derivation, meaning: str) -> Iterator[str]:
    """For each of the formula's units that the meaning does not speak of."""
    texts = [token.meaning for token in parse(derivation.formula).tokens if token.kind == "text"]
    spoken_of = re.split("[ ,]", meaning)
    for test, units in UNITS.items():
        for unit in filter(None, (unit_called(test, text) for text in texts)):
            if units[unit].factor != 1 and unit not in spoken_of:
                yield f"1 {unit} is {units[unit].factor:g} {next(iter(units))}."
