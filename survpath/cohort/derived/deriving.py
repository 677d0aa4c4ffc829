"""Add derived variables to a cohort, and give other patients the same ones.

Formulas are checked and worked out at every visit, so that they mean the same under each endpoint.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import MAX_LEVELS, Cohort, Label
from survpath.cohort.column_values import SLICE, values_of
from survpath.cohort.derived.derivation import LONGEST_NAME, MOST_DERIVED, Derivation
from survpath.cohort.derived.evaluation import function_called
from survpath.cohort.derived.operands import Checks, nearest
from survpath.cohort.derived.syntax import Formula, Token, column_in_formula, parse, without_place
from survpath.cohort.outcomes import on_every_visit
from survpath.cohort.reading.table import loose
from survpath.cohort.treatment_timing import is_undated, never_changes, undated_reason
from survpath.errors import DataError
from survpath.stats.arrays import Bools

# The headers that tables of visits and of typed patients keep for themselves.
_RESERVED = ("id", "day", "days", "date", "month", "months", "time", "event", "cause", "slice", "node", SLICE)
_OUTCOME = ("time", "event", "cause", "status", "death", "survival")


def derive(cohort: Cohort, formulas: Mapping[str, str], *, labels: Mapping[str, Label | str] | None = None) -> Cohort:
    """The cohort with a new variable for each formula, such as `{"AFP rise": "percent_change(AFP)"}`.

    A formula reads variables and treatments, by name or label, at the visit and at the same patient's earlier ones.
    It may use the variables before it. `labels` gives any of the new ones other words or a unit.
    """
    if not isinstance(cohort, Cohort) or not isinstance(formulas, Mapping):
        raise DataError('Give a cohort and its formulas by name, as in derive(cohort, {"Rise": "change(AFP)"}).')
    labels = labels or {}
    if unknown := [name for name in labels if name not in formulas]:
        raise DataError(f"A label was given for {unknown[0]!r}, which has no formula.")
    for name, formula in formulas.items():
        if not isinstance(name, str) or not isinstance(formula, str):
            raise DataError(f"The name and formula of {name!r} must both be text.")
        if any((name, formula) == (each.name, each.formula) for each in cohort.derived):
            continue  # a report's lines may follow a `source` that has derived it already
        label = labels.get(name, name)
        try:
            cohort = with_formula(cohort, name, formula, Label(label) if isinstance(label, str) else label)
        except DataError as error:
            raise DataError(f"“{name[:LONGEST_NAME]}” cannot be derived. {error}") from None
    return cohort


def with_formula(cohort: Cohort, name: str, text: str, label: Label) -> Cohort:
    """As `derive`, for one variable. A label with no unit takes the formula's own."""
    return on_every_visit(cohort, lambda whole: _with_formula(whole, name, text, label))


def _with_formula(cohort: Cohort, name: str, text: str, label: Label) -> Cohort:
    labels = _with_room_for(cohort, name, label)
    _check_name(replace(cohort, labels=labels), name, label)
    formula = parse(text.strip())
    for token in formula.functions:
        function_called(formula, token)
    names = {token.meaning: _column_meant(cohort, formula, token) for token in formula.columns}
    if not names:
        raise DataError("The formula names no column, so every visit would have the same value.")
    treatments = [column for column in dict.fromkeys(names.values()) if column in cohort.treatments]
    settled = tuple(column for column in treatments if never_changes(cohort, column))
    dated = tuple(column for column in treatments if column not in settled)
    respelled = formula.respelled(names)
    parse(respelled)  # names may be longer than labels
    derivation = Derivation(name=name, formula=respelled, dated=dated, settled=settled)
    column, unit, cuts, _ = derivation.work_out(cohort, "all", _undefined_inputs(cohort, derivation))
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column.cat.categories) > MAX_LEVELS:
        raise DataError(f"It would have {len(column.cat.categories)} levels; the limit is {MAX_LEVELS}.")
    labels = {**labels, name: replace(label, unit=label.unit or unit)}
    return _with_column(replace(cohort, labels=labels), derivation.model_copy(update={"cuts": cuts}), column)


def worked_out(patients: Cohort, derivations: Iterable[Derivation], checks: Checks = "units") -> Cohort:
    """New patients, who have every column that the recipes read, with the variables that these give."""
    return on_every_visit(patients, lambda whole: _worked_out(whole, derivations, checks))


def _worked_out(patients: Cohort, derivations: Iterable[Derivation], checks: Checks) -> Cohort:
    undefined: dict[str, Bools] = {}
    for derivation in derivations:
        try:
            column, _, _, undefined[derivation.name] = derivation.work_out(patients, checks, undefined)
        except DataError as error:
            raise DataError(f"“{derivation.name}” cannot be worked out. {without_place(error)}") from None
        patients = _with_column(patients, derivation, column)
    return patients


def derived_alike(cohort: Cohort, derivations: Sequence[Derivation]) -> Cohort:
    """Another cohort with a model's derived variables. One that it has ready is kept only if it lacks the columns."""
    if all(derivation in cohort.derived for derivation in derivations):
        return cohort
    return on_every_visit(cohort, lambda whole: _derived_alike(whole, derivations))


def _derived_alike(cohort: Cohort, derivations: Sequence[Derivation]) -> Cohort:
    in_use, workable = {*cohort.variables, *cohort.treatments}, []
    for derivation in derivations:
        absent = [name for name in derivation.inputs if name not in in_use]
        if absent and derivation.name not in cohort.variables:
            names = formatting.listing([repr(name) for name in absent])
            raise DataError(f"“{derivation.name}” is worked out from {names}, which this cohort does not have in use.")
        if absent:
            continue
        for name in derivation.inputs:
            if is_undated(cohort, name) and len(values_of(cohort, name).distinct) > 1:
                raise DataError(undated_reason(cohort, name))
        in_use.add(derivation.name)
        workable.append(derivation)
    # The cohort's own recipes may read a column that these replace.
    return worked_out(replace(cohort, derived=()), workable)


def needed_for(cohort: Cohort, names: Iterable[str]) -> tuple[Derivation, ...]:
    """The recipes of these columns, and of the derived variables that they build on, in order."""
    wanted, needed = set(names), []
    for derivation in reversed(cohort.derived):
        if derivation.name in wanted:
            needed.append(derivation)
            wanted.update(derivation.inputs)
    return tuple(reversed(needed))


def formula_in_labels(cohort: Cohort, derivation: Derivation) -> str:
    """With its columns as a reader knows them, where a label can mean no other column."""
    spellings = {}
    for name in derivation.inputs:
        label = cohort.label(name).text
        spellings[name] = label if _columns_called(cohort, label) == [name] else name
    return parse(derivation.formula).respelled(spellings)


def without_derived(cohort: Cohort, names: Collection[str]) -> Cohort:
    """Less some derived variables, on which none of the others builds."""
    derived = tuple(each for each in cohort.derived if each.name not in names)
    return on_every_visit(
        cohort, lambda whole: replace(whole, variables=whole.variables.drop(columns=list(names)), derived=derived)
    )


def off_the_map(cohort: Cohort, names: Collection[str]) -> Cohort:
    """Some derived variables become other columns, which no model uses. Their gaps keep the latest earlier value."""
    for derivation in cohort.derived:
        if derivation.name not in names and (needed := [name for name in derivation.inputs if name in names]):
            raise DataError(
                f"“{derivation.name}” is worked out from “{needed[0]}”, so it can be on the map only while that is."
            )

    def moved(whole: Cohort) -> Cohort:
        extras = whole.extras.copy(deep=False)
        for name in names:
            column = values_of(whole, name)
            extras[name] = column.as_stored(column.by_visit)
        recipes = (each for each in whole.derived if each.name in names)
        return replace(whole, extras=extras, derived_extras=(*whole.derived_extras, *recipes))

    return without_derived(on_every_visit(cohort, moved), names)


def with_derived_extras(cohort: Cohort, model_cohort: Cohort) -> Cohort:
    """Another cohort with those of a model's `derived_extras` that it lacks and has the columns for."""
    recipes = model_cohort.derived_extras
    own = {*cohort.variables, *cohort.treatments, *cohort.extras}
    if all(each.name in own for each in recipes):
        return cohort

    def completed(whole: Cohort) -> Cohort:
        bare = replace(whole, extras=whole.extras.iloc[:, :0])
        worked, extras = derived_where_possible(bare, [*model_cohort.derived, *recipes]), whole.extras.copy(deep=False)
        for name in (each.name for each in recipes if each.name not in own and each.name in worked.variables):
            column = values_of(worked, name)
            extras[name] = column.as_stored(column.by_visit)
        return replace(whole, extras=extras)

    return on_every_visit(cohort, completed)


def derived_where_possible(cohort: Cohort, derivations: Iterable[Derivation]) -> Cohort:
    """As `derived_alike`. A model that needs one of the rest will say what is lacking."""
    workable: list[Derivation] = []
    for derivation in derivations:
        with suppress(DataError):
            cohort = derived_alike(cohort, [*workable, derivation])
            workable.append(derivation)
    return cohort


def _undefined_inputs(cohort: Cohort, derivation: Derivation) -> Mapping[str, Bools]:
    """Finding them works the earlier formulas out again, so it is done only for a formula that builds on one."""
    return {} if set(derivation.inputs) <= {*cohort.measured, *cohort.treatments} else cohort.undefined


def _with_column(cohort: Cohort, derivation: Derivation, column: pd.Series) -> Cohort:
    variables = cohort.variables.copy(deep=False)
    variables[derivation.name] = column
    others = [each for each in cohort.derived if each.name != derivation.name]
    return replace(cohort, variables=variables, derived=(*others, derivation))


def _with_room_for(cohort: Cohort, name: str, label: Label) -> dict[str, Label]:
    """Beside a new "Size", a column "Size (mm)" goes by its whole header, since only that tells them apart."""
    wanted = {loose(name), loose(label.text)}
    return {
        other: own
        for other, own in cohort.labels.items()
        if not (loose(own.text) in wanted and loose(other) in map(loose, cohort.spellings(other)[2:]))
    }


def _check_name(cohort: Cohort, name: str, label: Label) -> None:
    if len(cohort.derived) >= MOST_DERIVED:
        raise DataError(f"A cohort may have {MOST_DERIVED} derived variables.")
    if not loose(name) or len(name) > LONGEST_NAME or not name.isprintable():
        raise DataError(f"Give it a name of 1 to {LONGEST_NAME} characters, on one line.")
    own = {loose(name), loose(label.text)}
    if loose(name) in _RESERVED:
        raise DataError(f"Tables of visits keep the heading “{name}” for themselves. Choose another name.")
    for other in (*cohort.variables, *cohort.treatments, *cohort.extras):
        if own & {loose(other), loose(cohort.label(other).text)}:
            raise DataError(f"There is already a column “{cohort.label(other).text}”. Choose another name.")


def _columns_called(cohort: Cohort, typed: str) -> list[str]:
    every = [*cohort.variables, *cohort.treatments, *cohort.extras]
    if typed in every:
        return [typed]
    return [name for name in every if loose(typed) in map(loose, cohort.spellings(name))]


def _column_meant(cohort: Cohort, formula: Formula, token: Token) -> str:
    typed, usable = token.meaning, [*cohort.variables, *cohort.treatments]
    found = _columns_called(cohort, typed)
    if len(found) > 1:
        raise formula.fault(f"This could be {formatting.listing(list(map(column_in_formula, found)), 'or')}.", token)
    if not found and loose(typed) in _OUTCOME:
        raise formula.fault("A formula sees only the past, and so neither the outcome nor the follow-up.", token)
    if not found:
        spellings = dict.fromkeys([*(cohort.label(name).text for name in usable), *usable])
        suggestion = nearest(typed, list(map(column_in_formula, spellings)))
        raise formula.fault(f"There is no variable or treatment “{typed[:LONGEST_NAME]}”. {suggestion}", token)
    [name] = found
    if name not in usable:
        problem = f"{cohort.label(name).text} is kept off the map, and such a column may tell the outcome."
        raise formula.fault(f"{problem} A formula reads only variables and treatments.", token)
    if is_undated(cohort, name):
        raise formula.fault(undated_reason(cohort, name), token)
    return str(name)
