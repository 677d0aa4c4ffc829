"""What the calculator asks for, and the saved map as the tables in which `page/walk.js` looks the answers up.

Of the saved map it takes only the structure. Its typical values are patients' values, and its survival figures
include those of the smallest nodes.
"""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import SLICE, Values, values_of
from survpath.cohort.conditions import Condition, level_name
from survpath.cohort.derived.derivation import Derivation
from survpath.cohort.derived.syntax import parse
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenPaths
from survpath.paths.risk.card import Bands, Item, LaterGap, gap_line, known_lines
from survpath.paths.risk.model import RiskMap
from survpath.paths.rules import Cutoff, Rule
from survpath.paths.saved_nodes import live_rule
from survpath.paths.walk import nearest_nodes
from survpath.report.sharing.rare_levels import common_levels, level_keys, shared_item
from survpath.report.sharing.working_out import working_out

Lookup = dict[str, Any]
_CHANGES = ("change", "percent_change", "change_from_first", "percent_change_from_first")


def fields(models: Sequence[Map]) -> list[Lookup]:
    """One for each column that any of the maps reads, or whose change they read, in the cohort's order."""
    cohort = models[0].cohort
    read = {name for model in models for name in model.freeze().variables}
    read |= {condition.column for condition in models[0].start}
    read |= {change["of"] for each in cohort.derived if each.name in read and (change := _change(cohort, each))}
    return [_field(cohort, name) for name in (*cohort.variables, *cohort.treatments, *cohort.extras) if name in read]


def lookup(model: Map) -> Lookup:
    frozen, settings = model.freeze(), model.settings
    found: Lookup = settings.model_dump(include={"period", "slices", "window", "gaps"})
    found["start"] = [_condition(model.cohort, condition) for condition in frozen.start]
    if isinstance(model, RiskMap):
        return found | _tiers(model)
    assert isinstance(frozen, FrozenPaths)
    ways: dict[str | None, list[Lookup]] = {}
    for node in frozen.nodes[1:]:
        for way in (node, *node.merged):
            ways.setdefault(way.parent, []).append({"rule": way.rule, "branch": way.branch, "node": node.id})
    rules = [_rule(model.cohort, live_rule(rule)) for rule in frozen.rules]
    return found | {"root": frozen.nodes[0].id, "ways": ways, "rules": rules}


def _tiers(model: RiskMap) -> Lookup:
    nodes, card = model.freeze().nodes, model.card
    nearest = nearest_nodes(nodes, model.settings.slices, len(card.tiers))
    return {
        "items": [_item(model, item) for item in card.items],
        "tierStarts": card.tier_starts,
        "nearest": [[nodes[position].id for position in by_tier] for by_tier in nearest],
    }


def _rule(cohort: Cohort, rule: Rule) -> Lookup:
    """A rule and a card's item are looked up alike: a value picks a line, by `cuts` or by `sets` of levels."""
    found: Lookup = {
        "variable": rule.variable,
        "carries": rule.carries,
        "alone": rule.unknown == "alone",
        "fills": rule.fills,
        "gapLine": rule.gap_branch,
        "undefinedLine": rule.last_branch if rule.unknown == "undefined" else None,
    }
    if isinstance(rule, Cutoff):
        return found | {"cuts": [rule.cutoff]}
    return found | {"sets": [level_keys(cohort, rule.variable, levels) for levels in rule.branches]}


def _item(model: RiskMap, item: Item) -> Lookup:
    found: Lookup = {
        "variable": item.variable,
        "carries": True,
        "fills": item.unknown != "apart",
        "gapLine": gap_line(item),
        "undefinedLine": known_lines(item) if item.unknown == "undefined" else None,
        "previous": item.moment == "previous",
        "points": item.points,
        "finding": model.phrases.finding(item),
        "lines": model.phrases.lines(shared_item(model.cohort, item)),
    }
    if isinstance(item, LaterGap):
        return found | {"laterGap": True}
    if isinstance(item, Bands):
        return found | {"cuts": item.thresholds}
    return found | {"sets": [level_keys(model.cohort, item.variable, levels) for levels in item.levels]}


def _condition(cohort: Cohort, condition: Condition) -> Lookup:
    column = values_of(cohort, condition.column)
    given = condition.levels if condition.value is None else (condition.value,)
    targets: Sequence[float | str]
    if column.kind == "category":
        targets = level_keys(cohort, condition.column, [level_name(level) for level in given])
    elif column.kind == "date":
        targets = [(date.fromisoformat(str(day)) - date(1970, 1, 1)).days for day in given]
    else:
        targets = [float(value) for value in given]
    role = "slice" if condition.column == SLICE else column.role
    return {"column": condition.column, "role": role, "operator": condition.operator, "targets": targets}


def _field(cohort: Cohort, name: str) -> Lookup:
    column = values_of(cohort, name)
    label = column.label
    found: Lookup = {"name": name, "label": label.text, "unit": label.unit, "kind": column.kind}
    if derivation := next((each for each in cohort.derived if each.name == name), None):
        found["definition"] = working_out(cohort, name)
        found["change"] = _change(cohort, derivation)
    if column.kind == "category":
        common = common_levels(cohort, name)
        return found | {"options": [[level, level] for level in common], "hasRare": len(common) < len(column.levels)}
    if column.kind == "number" and column.is_discrete:
        codes = [0, 1] if column.is_flag else sorted(label.values)
        return found | {"options": [[code, column.brief(code)] for code in codes]}
    if column.kind == "number":
        worded = {phrase.casefold(): code for code, phrase in label.values.items()}
        yes_no = {"no": 0, "none": 0, "yes": 1} if column.brief(0) == "No" else {}
        found |= {"words": list((yes_no | worded).items()), "usual": _usual_range(cohort, column)}
        found["hint"] = ", ".join(f"{formatting.number(code)} = {words}" for code, words in label.values.items())
    return found


def _change(cohort: Cohort, derivation: Derivation) -> Lookup | None:
    """For `page/changes.js`, if the formula is no more than the change in one measured number."""
    formula = parse(derivation.formula)
    if len(formula.tokens) != len("f(x)") or len(formula.functions) != 1 or len(formula.columns) != 1:
        return None
    function, name = formula.functions[0].meaning, formula.columns[0].meaning
    if function not in _CHANGES or name not in cohort.measured or values_of(cohort, name).kind != "number":
        return None
    return {"of": name, "fromFirst": function.endswith("first"), "percent": function.startswith("percent")}


def _usual_range(cohort: Cohort, column: Values) -> list[float] | None:
    """To catch another unit. The extremes are single patients' values, so it starts further in, and is rounded out."""
    starts = cohort.first_row[:-1]
    lowest, highest = (np.sort(pick.reduceat(column.by_visit, starts)) for pick in (np.fmin, np.fmax))
    known = int(np.isfinite(lowest).sum())  # gaps sort last
    if known < 2 * FEWEST_FOR_ESTIMATES:
        return None
    return [-_rounded_up(-lowest[FEWEST_FOR_ESTIMATES - 1]) + 0.0, _rounded_up(highest[known - FEWEST_FOR_ESTIMATES])]


def _rounded_up(value: float) -> float:
    """To one significant digit."""
    power = 10.0 ** math.floor(math.log10(abs(value))) if value else 1.0
    return float(f"{math.ceil(value / power) * power:.2g}")
