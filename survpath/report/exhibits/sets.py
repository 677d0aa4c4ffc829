"""The figures and tables of a derivation set and its test sets: who is in them, and how they fare on the map."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from survpath import formatting, tables
from survpath.cohort.cohort import Cohort
from survpath.cohort.division import DERIVATION, NO_SET
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.cohort.sets import Sets
from survpath.cohort.slices import Slices
from survpath.compare import wording
from survpath.compare.baseline import NOTABLE, Baseline, baseline
from survpath.compare.comparability import GroupSet
from survpath.paths.base import Map
from survpath.paths.placing import redrawn_with
from survpath.paths.tree import Node
from survpath.report.charts.curve_chart import CurveChart, survival_chart
from survpath.report.charts.curve_grid import CurveGrid, GridCell
from survpath.report.charts.kinds import MapChart
from survpath.report.charts.palette import GROUP_COLOURS, Named
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.catalogue import Catalogue
from survpath.report.exhibits.patient_flow import other_cohort_flow
from survpath.report.exhibits.sets_scores import exhibits_of_test, score_exhibits
from survpath.tables import Column, Table
from survpath.validate.applying import stacked
from survpath.validate.results import Metric
from survpath.validate.sets_results import SetsValidation

MOST_CELLS = 42  # as many as fit a page
_COLOURS = (GROUP_COLOURS[-1], *GROUP_COLOURS[:-1], "#00838f")  # the derivation set is the dark one to compare with
_REACH = 3  # horizons


def sets_exhibits(result: SetsValidation, metric: Metric = "harrell") -> Exhibits:
    """Table 1 by set, each test set on the map, the curves of every node, and the scores. `metric` is the one shown."""
    exhibits: Exhibits = {"sets-sizes": partial(_sizes, result), "sets-baseline": partial(_baseline, result)}
    others = [each.name for each in result.sets if each.cohort and each.source is not None]
    for number, name in enumerate(others, 1):
        flow = partial(other_cohort_flow, result.model, name, result.cohorts[name])
        exhibits["sets-flow" if number == 1 else f"sets-flow-{number}"] = flow
    for number, name in enumerate(list(result.cohorts)[1:], 1):
        exhibits["sets-map" if number == 1 else f"sets-map-{number}"] = partial(_map, result, name)
    exhibits |= {"sets-curves": partial(_curves, result), "sets-nodes": partial(_nodes, result)}
    found = with_cautions(exhibits, result.cautions_on_patients)
    found |= with_cautions(score_exhibits(result, metric), result.cautions)
    found = _marked(found, result.cohorts.values())
    for number, name in enumerate(result.tests, 1):
        own = with_cautions(exhibits_of_test(result, name, number), _cautions_of(result, name))
        found |= _marked(own, [result.cohorts[DERIVATION], result.cohorts[name]])
    return Catalogue(found)


def _cautions_of(result: SetsValidation, name: str) -> list[str]:
    """Those that concern one test set, in the words that the whole result has for them."""
    own = (*result.model.phrases.cautions, *result.tests[name].cautions)
    return [caution for caution in result.cautions if caution.endswith(own)]


def _marked(exhibits: Exhibits, cohorts: Iterable[Cohort]) -> Exhibits:
    """A simulated test cohort's caution starts with its name, and so would not count as a mark."""
    if not any(cohort.simulated for cohort in cohorts):
        return dict(exhibits)
    return {key: partial(lambda build: replace(build(), simulated=True), build) for key, build in exhibits.items()}


def membership_exhibits(sets: Sets) -> Exhibits:
    """How large each set is, and every patient with theirs."""

    def sizes() -> Exhibit:
        table = _size_table({DERIVATION: sets.derivation, **sets.tests}, sets.descriptions)
        if unassigned := sets.sizes.get(NO_SET):
            table = Table(table.columns, [*table.rows, [NO_SET, "", unassigned, tables.EMPTY, tables.EMPTY]])
        return Exhibit("The sets", table, " ".join(sets.held_out.remarks))

    def patients() -> Exhibit:
        everyone, membership = sets.everyone, sets.membership
        columns = {"Patient": membership.index, "Set": membership.to_numpy(), "Visits": np.diff(everyone.first_row)}
        if (first := entry_days(everyone)) is not None:
            columns["First visit"] = first.astype("datetime64[D]").astype(str)
        return Exhibit("Every patient's set", pd.DataFrame(columns), "This table holds patient ids.")

    return {"sets-sizes": sizes, "sets-patients": patients}


def node_curves_by_set(model: Map, node: Node, groups: Mapping[str, Group]) -> Exhibit:
    """One node's curve in each set. `groups` has its patients by set, from the derivation set on."""
    chart = survival_chart(
        [replace(group, short_name="") for group in groups.values()],
        list(groups),
        model.phrases.visit(max(node.slice, 1)),
        model.settings.horizon,
        _COLOURS,
    )
    small = [f"{name} ({len(group)})" for name, group in groups.items() if group.is_small]
    caption = f"Too few patients for a curve in {formatting.listing(small)}." if small else ""
    return Exhibit(f"{model.phrases.title(node)}, by set", chart if chart.series else None, caption)


def set_legend(names: Sequence[str]) -> tuple[Named, ...]:
    """From the derivation set on."""
    return tuple(map(Named, names, _COLOURS))


def _size_table(cohorts: Mapping[str, Cohort], descriptions: Mapping[str, str]) -> Table:
    columns = [
        Column("set", "Set"),
        Column("who", "Who"),
        Column("patients", "Patients", tables.COUNT),
        Column("visits", "Visits", tables.COUNT),
        wording.deaths_column(cohorts[DERIVATION].endpoint),
    ]
    rows = [
        [name, formatting.sentence_case(descriptions[name]), cohort.n_patients, len(cohort.visits), cohort.n_events]
        for name, cohort in cohorts.items()
    ]
    return Table(columns, rows)


def _sizes(result: SetsValidation) -> Exhibit:
    own = result.model.cohort.sets
    descriptions = {DERIVATION: own.descriptions[DERIVATION] if own else "those who made the map"}
    table = _size_table(result.cohorts, descriptions | {each.name: each.description for each in result.sets})
    if all(each.source is None for each in result.sets):
        return Exhibit("The sets", table)
    shared = [result.shared.get(name, tables.EMPTY) for name in result.cohorts]
    column = Column("shared", "Left out, as also in the derivation set", tables.COUNT)
    return Exhibit("The sets", table.with_column(column, shared))


def _baseline(result: SetsValidation) -> Exhibit:
    model, own = result.model, result.model.cohort
    names = [*own.variables, *own.treatments, *(name for name in result.plan.staging if name in own.extras)]
    derivation, *tests = _in_one_cohort({name: at[model.tree[0].id] for name, at in result.groups.items()}, names)

    def compared(*groups: Group) -> Baseline:
        return replace(baseline(GroupSet(groups, 0, "count", across_slices=True), names), tested=False)

    whole = compared(derivation, *tests)
    table = whole.tabulate()
    table = Table(table.columns[: 2 + len(tests)], [row[: 2 + len(tests)] for row in table.rows])
    for number, test in enumerate(tests, 1):
        pair = whole if len(tests) == 1 else compared(derivation, test)
        cells: list[Any] = [tables.EMPTY]
        for shown, each in zip(whole.characteristics, pair.characteristics, strict=True):
            cells += [each.standardised, *[tables.EMPTY] * len(shown.lines)][: len(shown.lines)]
        column = Column(
            f"standardised_difference_{number}", f"Standardised difference, {test.name}", wording.STANDARDISED
        )
        table = table.with_column(column, cells)
    caption = (
        f"At {model.phrases.moment(1)}. Shares are of the patients whose value is known. Each standardised difference "
        f"is absolute, and against the derivation set; one above {NOTABLE} is usually thought to matter."
    )
    return Exhibit("Baseline characteristics by set", table, caption)


def _in_one_cohort(groups: Mapping[str, Group], columns: Sequence[str]) -> list[Group]:
    """The same groups, so that they can be compared. All are of slice 1."""
    cohorts = [group.cohort for group in groups.values()]
    offsets = np.cumsum([0, *(len(cohort.day) for cohort in cohorts)])

    def joined(values: Callable[[Group], Any]) -> Any:
        return np.concatenate([values(group) for group in groups.values()])

    row = np.concatenate([group.rows + offset for group, offset in zip(groups.values(), offsets, strict=False)])
    zeros = np.zeros(len(row))
    time, event = joined(lambda group: group.time), joined(lambda group: group.event)
    number, following = np.ones(len(row), np.int64), np.full(len(row), -1)
    slices = Slices(stacked(cohorts, columns), row, number, zeros, time, event, zeros > 0, zeros, following)
    entries = np.split(np.arange(len(row)), np.cumsum([len(group) for group in groups.values()])[:-1])
    return [Group(name, slices, own) for name, own in zip(groups, entries, strict=True)]


def _map(result: SetsValidation, name: str) -> Exhibit:
    redrawn = redrawn_with(result.model, result.groups[name])
    caption = (
        f"The nodes and their rules are the derivation set's; the patients and the figures are those of “{name}”. "
        f"A node with under {FEWEST_FOR_ESTIMATES} of them has no estimate. {result.model.phrases.clock}"
    )
    return Exhibit(f"{name} on the derivation set's map", MapChart(redrawn, tuple(redrawn.tree)), caption)


def _curves(result: SetsValidation) -> Exhibit:
    model, title = (
        result.model,
        f"{formatting.sentence_case(result.model.cohort.endpoint.survival)} in each node, by set",
    )
    by_node = {node: {name: at[node.id] for name, at in result.groups.items()} for node in model.tree[1:]}
    nodes = [node for node, groups in by_node.items() if not all(group.is_small for group in groups.values())]
    if not nodes:
        return Exhibit(title, None, f"No node has {FEWEST_FOR_ESTIMATES} patients in any set.")
    caption = (
        f"The figures are each set's patients. A set with under {FEWEST_FOR_ESTIMATES} in a node has no curve there. "
        "The derivation set's curves are apparent: its patients chose the forks, so its branches lie too far apart."
    )
    if len(nodes) > MOST_CELLS:
        tested = {node: sum(map(len, list(by_node[node].values())[1:])) for node in nodes}
        largest = set(sorted(nodes, key=lambda node: -tested[node])[:MOST_CELLS])
        nodes = [node for node in nodes if node in largest]
    if len(nodes) < len(by_node):
        caption += f" Of {len(by_node)} nodes, the {len(nodes)} with the most patients are drawn; the table has all."
    followed = max(float(cohort.time.max()) for cohort in result.cohorts.values())
    until = min(followed, _REACH * model.settings.horizon)
    cells = tuple(_cell(model, node, by_node[node], until) for node in nodes)
    return Exhibit(title, CurveGrid(cells, set_legend(list(result.groups))), caption)


def _cell(model: Map, node: Node, groups: Mapping[str, Group], until: float) -> GridCell:
    chart = node_curves_by_set(model, node, groups).content
    assert isinstance(chart, CurveChart)
    series = tuple(replace(each, censored_on=None, counts=None) for each in chart.series)
    counts = tuple(Named(f"{len(group):,}", colour) for group, colour in zip(groups.values(), _COLOURS, strict=False))
    plain = replace(chart, series=series, until=until, origin="the node's visit")
    return GridCell(f"{node.name} · {model.phrases.heading(node.slice)}", model.phrases.named_rule(node), counts, plain)


def _nodes(result: SetsValidation) -> Exhibit:
    model, phrases = result.model, result.model.phrases
    columns = [Column("node", "Node"), Column("visit", "Visit"), Column("rule", "Rule")]
    for name in result.groups:
        columns.append(Column(f"{name}: patients", f"{name}: patients", tables.COUNT))
        columns.append(Column(f"{name}: survival", f"{phrases.survival_heading} (95% CI)", tables.SHARE_CI))
    rows = []
    for node in model.tree[1:]:
        row: list[Any] = [node.name, phrases.heading(node.slice), phrases.named_rule(node)]
        for group in (at[node.id] for at in result.groups.values()):
            row += [len(group), tables.TOO_FEW if group.is_small else group.curve.estimate_at(model.settings.horizon)]
        rows.append(row)
    caption = f"The derivation set's figures are apparent. {phrases.clock}"
    return Exhibit("Nodes by set", Table(columns, rows), caption)
