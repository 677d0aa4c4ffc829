"""The comparison and the treatment that the address asks about."""

import json
from collections.abc import Sequence
from typing import Any

from components.runtime.address import Params, amends
from components.runtime.state import State, split_ids
from components.state.maps import first_fork, nodes_of, selection_of, with_siblings
from components.state.tab import filled_in
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition
from survpath.compare.arms import status, treatment_options
from survpath.compare.reading_times import read_times
from survpath.compare.specs import GroupSpec, NodeGroup, one_by_one, parse_specs
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.report.questions import CompareQuestion, TreatmentQuestion

COMPARE_PARAMS = ("node", "groups", "reference", "times", "mean_to", "adjust_for", "shared", "across_slices")
TREATMENT_PARAMS = ("node", "at", "treatment", "combined", "against")
NO_GROUPS = "none"  # an empty list would leave the address, which then means the nodes selected on the map
_UNTREATED = {"0", "n", "no", "none", "false", "untreated", "no treatment", "placebo", "control", "obs", "observation"}


def groups_param(specs: Sequence[GroupSpec]) -> Params:
    """The change of address that starts afresh with these groups."""
    return changed_groups(specs) | {"reference": None}


def changed_groups(specs: Sequence[GroupSpec]) -> Params:
    return {"groups": list(map(_written, specs)) or NO_GROUPS}


def reference_param(spec: GroupSpec | None) -> Params:
    """The reference goes by its description, which holds while other groups come and go."""
    return {"reference": None if spec is None else _written(spec)}


def amends_groups(**edit: GroupSpec) -> dict[str, Any]:
    return amends("groups", empty=NO_GROUPS, **{way: _written(spec) for way, spec in edit.items()})


def listed_specs(state: State) -> list[GroupSpec]:
    given = state.groups
    return [] if given in (None, NO_GROUPS) else filled_in(parse_specs(json.dumps(given)), state)


def is_on_map(spec: GroupSpec | TreatmentQuestion, model: Map) -> bool:
    """Whether the map has its node, if it names one."""
    node = getattr(spec, "node", None)
    return not node or node in model


def group_specs(model: Map, state: State) -> list[GroupSpec]:
    """The chosen groups, less any on a node that this map lacks; by default, the selected nodes or first fork."""
    listed = listed_specs(state)
    specs = [spec for spec in listed if is_on_map(spec, model)]
    if specs or state.groups == NO_GROUPS:
        return specs
    nodes = with_siblings(selection_of(model, state)) if nodes_of(model, state.nodes) else first_fork(model)
    return [NodeGroup(node=node.id) for node in nodes]


def single_specs(model: Map, specs: Sequence[GroupSpec]) -> list[GroupSpec]:
    return [alone for spec in specs for alone in one_by_one(model, spec)]


def compare_question(model: Map, state: State) -> CompareQuestion:
    specs = group_specs(model, state)
    options = {
        "shared": state.shared,
        "across_slices": state.across_slices,
        "adjust_for": list(state.adjust_for),
        "reference": _reference(model, specs, state),
        "times": typed_times(state)[0] or None,
    }
    if state.mean_to is not None:
        options["restricted_to"] = read_times(str(state.mean_to), "months")[0]
    given = {name: value for name, value in options.items() if value is not None}
    return CompareQuestion.checked(groups=specs, **given)


def typed_times(state: State) -> tuple[list[float], list[str]]:
    """The days that could be read, and what is wrong with the other entries."""
    days, refusals = [], []
    for typed in state.times:
        try:
            days += read_times(str(typed), "months")
        except DataError as error:
            refusals.append(str(error))
    return days, refusals


def treatments_by_key(cohort: Cohort) -> dict[str, Condition]:
    return {treatment_key(option): option for option in treatment_options(cohort)}


def treatment_key(option: Condition) -> str:
    return option.column if option.operator == ">" else f"{option.column}={option.value}"


def opening_treatment(model: Map) -> str:
    """Where the page opens: the treatment that divides the first visits most evenly, if possible not a "No"."""
    options, everyone = treatments_by_key(model.cohort), model.tree[0].group
    if not options:
        raise DataError("This cohort has no treatment column, so there is nothing to show here.")
    active = [key for key, option in options.items() if not _means_untreated(option, model.cohort)]
    return max(active or options, key=lambda key: min(arm.sum() for arm in status([options[key]], everyone)))


def _means_untreated(option: Condition, cohort: Cohort) -> bool:
    if option.operator != "=":
        return False
    level = option.value
    if isinstance(level, float):
        level = values_of(cohort, option.column).figure(level)
    return str(level).casefold() in _UNTREATED


def treatment_question(model: Map, state: State) -> TreatmentQuestion:
    options = treatments_by_key(model.cohort)

    def conditions(keys: Sequence[str]) -> tuple[Condition, ...]:
        for key in keys:
            if key not in options:
                raise DataError(f"This cohort has no treatment {key!r}. Choose one from the list.")
        return tuple(options[key] for key in dict.fromkeys(keys))

    treatment = conditions([state.treatment or opening_treatment(model), *state.combined])
    return TreatmentQuestion(node=treated_node(model, state).id, treatment=treatment, against=conditions(state.against))


def treated_node(model: Map, state: State) -> Node:
    """The node chosen on the Treatments page, or else on the map."""
    return (nodes_of(model, split_ids(state.at)) or selection_of(model, state))[0]


def _written(spec: GroupSpec) -> Params:
    return {"kind": spec.kind} | spec.model_dump(mode="json", exclude_defaults=True)


def _reference(model: Map, specs: Sequence[GroupSpec], state: State) -> int | None:
    """Its position. One that is no longer among the groups gives way to the usual choice."""
    if (given := state.reference) is None:
        return None
    singles = single_specs(model, specs)
    if isinstance(given, int):  # older bookmarks; a node that the map has lost would shift the positions
        return given if given in range(len(singles)) and len(specs) >= len(listed_specs(state)) else None
    return next((position for position, spec in enumerate(singles) if _written(spec) == given), None)
