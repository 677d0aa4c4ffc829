"""The options that say what to compare, shared by `compare` and `report`."""

from typing import Annotated, Any, NamedTuple

from typer import Option

from survpath.cli.conditions import read_conditions
from survpath.cli.number_options import number_option
from survpath.cli.options import comma_list, fit_map, supplied_by
from survpath.compare.reading_times import read_times
from survpath.compare.specs import EveryoneElse, FilterGroup, GroupSpec, LevelGroups, NodeGroup
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.tree import ROOT
from survpath.report.questions import CompareQuestion, Question, TreatmentQuestion

_Texts = list[str] | None


class Asked(NamedTuple):
    """With `every_node`, a treatment was named but no node, and its question is about the root."""

    model: Map
    questions: list[Question]
    every_node: bool


@supplied_by(fit_map, "model")
def ask(
    model: Map,
    node: Annotated[_Texts, Option(help="A node as a group, by its name (1A) or id. Repeat it, or list names.")] = None,
    where: Annotated[_Texts, Option(help="A filter as a group, such as 'AFP>400 & Age<=60'. Repeat it.")] = None,
    levels: Annotated[str | None, Option(help="A group for each level of this column.")] = None,
    within: Annotated[str | None, Option(help="Take --levels within this node.")] = None,
    at_slice: Annotated[
        int | None, number_option(help="The slice of --where and --levels. Default: 1.", whole=True, min=1)
    ] = None,
    first_met: Annotated[bool, Option("--first-met", help="Start --where at the first slice that meets it.")] = False,
    rest: Annotated[
        bool, Option("--rest", help="Add a group of everyone else in the earliest slice that is used.")
    ] = False,
    times: Annotated[
        _Texts, Option(help="When to read survival: days, or such as '6 months, 2 years'. Default: 1, 3 and 5 years.")
    ] = None,
    restricted_to: Annotated[
        float | None,
        number_option(
            help="Take mean survival up to this time. Default: a round time that every group reaches.",
            duration="days",
            above=0,
        ),
    ] = None,
    reference: Annotated[
        str | None, Option(help="The reference group's name, or position from 0. Default: the largest with a death.")
    ] = None,
    adjust_for: Annotated[_Texts, Option(help="Columns to adjust the hazard ratios for.")] = None,
    shared: Annotated[
        str | None,
        Option(help="For patients in several groups: count them and give no test (default), cluster or exclude."),
    ] = None,
    across_slices: Annotated[
        bool, Option("--across-slices", help="Test groups even if their clocks start at different slices.")
    ] = False,
    distribution: Annotated[str | None, Option(help="Also show how this column is spread in each group.")] = None,
    treatment: Annotated[
        _Texts, Option(help="A treatment to study, such as Resection or rx=Levamisole. Repeat it for a combination.")
    ] = None,
    against: Annotated[_Texts, Option(help="The comparators' treatment. Default: not that treatment.")] = None,
    at: Annotated[_Texts, Option(help="The nodes at which to study --treatment. Default: across all.")] = None,
) -> Asked:
    cohort = model.cohort
    groups: list[GroupSpec] = [NodeGroup(node=key) for key in _node_keys(node, model)]
    for typed in where or []:
        groups.append(
            FilterGroup(conditions=read_conditions([typed], cohort), slice=None if first_met else at_slice or 1)
        )
    if levels:
        groups.append(LevelGroups(column=levels, slice=at_slice or 1, node=within))
    choices: dict[str, Any] = {
        "times": typed_days(times, "--times") or None,
        "restricted_to": restricted_to,
        "reference": int(reference) if reference and reference.isdecimal() else reference,
        "adjust_for": comma_list(adjust_for),
        "shared": shared,
        "distribution": distribution,
        "across_slices": across_slices or None,
    }
    choices = {name: value for name, value in choices.items() if value is not None}
    needs("--levels", levels, within=within)
    needs("--where", where, first_met=first_met)
    has_a_slice = (where and not first_met) or (levels and not within)
    needs("--where without --first-met, or --levels without --within", has_a_slice, at_slice=at_slice)
    needs("--node, --where or --levels", groups, rest=rest, **dict.fromkeys(choices, True))
    needs("--treatment", treatment, against=against, at=at)

    questions: list[Question] = []
    if rest:
        groups.append(EveryoneElse())
    if groups:
        questions.append(CompareQuestion.checked(groups=groups, **choices))
    if treatment:
        arms = {"treatment": read_conditions(treatment, cohort), "against": read_conditions(against, cohort)}
        questions += [TreatmentQuestion.checked(node=key, **arms) for key in _node_keys(at, model) or [ROOT]]
    return Asked(model, questions, bool(treatment and not at))


def typed_days(times: _Texts, option: str) -> list[float]:
    try:
        return [day for typed in times or [] for day in read_times(typed, "days", bare_commas=True)]
    except DataError as error:
        raise DataError(f"{option}: {error}") from None


def _node_keys(given: _Texts, model: Map) -> list[str]:
    """An id may hold a comma."""
    keys = []
    for typed in given or []:
        if typed in model:
            keys.append(typed)
        else:
            keys += comma_list([typed]) or [typed]
    return keys


def needs(other: str, present: object, /, **given: object) -> None:
    """An option that would change nothing is refused, lest the result be taken for what it asked."""
    stray = [name for name, value in given.items() if value]
    if stray and not present:
        raise DataError(f"--{stray[0].replace('_', '-')} needs {other}.")
