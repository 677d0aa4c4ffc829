"""The lines of Python that repeat an analysis."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.conditions import Condition
from survpath.cohort.examples import EXAMPLES
from survpath.compare.specs import ListedGroup, NodeGroup
from survpath.paths.base import Map
from survpath.prognosis.representation import Representation
from survpath.report.questions import Question

_LINE = 100


class Code:
    """Stands in a call as it is written."""

    def __init__(self, code: str) -> None:
        self._code = code

    def __repr__(self) -> str:
        return self._code


def recipe(model: Map, questions: Sequence[Question], source: str = "") -> str:
    """Every setting is spelled out, so that the lines outlive a change of defaults."""
    start = f", start={_literal(model.start)}" if model.start else ""
    cohort = model.cohort
    choice = [f"cohort = cohort.with_endpoint({_literal(cohort.endpoint.name)})"] if len(cohort.endpoints) > 1 else []
    lines = [
        "import survpath as sp",
        "",
        f"cohort = {source or _likely_source(model)}",
        *choice,
        *_deriving(model.cohort, source),
        *_dividing(model.cohort, source),
        f"assert cohort.digest == {_literal(model.cohort.digest)}",
        f"model = sp.{call(type(model).__name__, **model.settings.model_dump())}.fit(cohort{start})",
        "print(model.nodes)",
        "patients = sp.cohort_exhibits(model)  # their flow, gaps and follow-up",
        'print(patients["follow-up-bounds"]().content)',
    ]
    if questions:
        lines += ["questions = [", *(f"    {_literal(question)}," for question in questions), "]"]
        lines += ["for question in questions:", "    print(question.answer(model).finding)"]
    return "\n".join(lines)


def call(function: str, /, *arguments: Any, **keywords: Any) -> str:
    """A call in Python, such as the `source` of a report: `call("sp.load", "visits.csv", id="ID")`."""
    parts = _parts(arguments, keywords.items())
    if len(whole := f"{function}({', '.join(parts)})") <= _LINE - 10:
        return whole
    lines = ["   "]
    for part in parts:
        if lines[-1].strip() and len(lines[-1]) + len(part) + 2 > _LINE:
            lines.append("   ")
        lines[-1] += f" {part},"
    return "\n".join([f"{function}(", *lines, ")"])


def _deriving(cohort: Cohort, source: str) -> list[str]:
    if source.startswith("sp.load_study("):  # a study comes with its own
        return []
    lines = []
    for derivation in cohort.derived:
        name, label = derivation.name, cohort.label(derivation.name)
        labelled = {} if label == Label(name) else {"labels": {name: label}}
        lines.append(f"cohort = {call('sp.derive', Code('cohort'), {name: derivation.formula}, **labelled)}")
    return lines


def _dividing(cohort: Cohort, source: str) -> list[str]:
    if not cohort.sets or source.startswith("sp.load_study("):  # a divided study gives its derivation set
        return []
    return [f"cohort = {call('sp.divide', Code('cohort'), **cohort.sets.division.arguments)}.derivation"]


def _likely_source(model: Map) -> str:
    cohort = model.cohort
    for name, example in EXAMPLES.items():
        if (example.title, example.credit) == (cohort.name, cohort.credit):
            used = {"variables": tuple(cohort.measured), "treatments": tuple(cohort.treatments)}
            return call("sp.load", name, **{k: v for k, v in used.items() if v != getattr(example.options, k)})
    timed: dict[str, list[str]] = {}
    for treatment, timing in cohort.timing.items():
        timed.setdefault(timing, []).append(treatment)
    return f"{call('sp.load', ..., **timed)}  # your table, and the names of its columns"


def _parts(arguments: Iterable[Any], keywords: Iterable[tuple[str, Any]]) -> list[str]:
    return [*map(_literal, arguments), *(f"{name}={_literal(value)}" for name, value in keywords)]


def _literal(value: Any) -> str:
    if value is ...:
        return "..."
    if isinstance(value, Representation):
        return f"sp.Representation({', '.join(_parts((), asdict(value).items()))})"
    if isinstance(value, Label):
        words = [("values", dict(value.values))] if value.values else []
        return f"sp.Label({', '.join(_parts([value.text, value.unit], words))})"
    if isinstance(value, NodeGroup) and not value.name:
        return _literal(value.node)
    if isinstance(value, ListedGroup):  # a report holds no id
        return f"sp.ListedGroup(ids=[...], slice={value.slice}, name={_literal(value.name)})"
    if isinstance(value, Condition):
        return f"sp.Condition({', '.join(_parts([value.column, value.operator, value.levels or value.value], ()))})"
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        changed = [(name, given) for name, given in value if given != fields[name].default]
        return f"sp.{type(value).__name__}({', '.join(_parts((), changed))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    return repr(value).removesuffix(".0")
