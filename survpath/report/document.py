"""The report: one HTML file that needs nothing else, and holds no patient's row or id."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd

from survpath import text
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.risk import RiskMap
from survpath.report.answers import Answer, Result, answer_of
from survpath.report.charts import BalanceChart
from survpath.report.cohort_exhibits import cohort_exhibits
from survpath.report.exhibits import Exhibit, map_exhibits
from survpath.report.export import FigureOptions, export
from survpath.report.methods import methods
from survpath.report.questions import Question, TreatmentQuestion
from survpath.report.recipe import recipe
from survpath.report.table_cells import table_cells
from survpath.report.validation_answers import Check, check_answer, check_lines, check_methods
from survpath.validate.stability import Stability
from survpath.version import __version__

# These repeat in figures what the chart before them already prints.
_REPEATS = ("forest-table", "overview-table")
_WIDE_TABLE = 190  # characters, before any wrap
_LONG_TABLE = 22  # rows; a longer one may run over a page


@dataclass(frozen=True)
class _Item:
    """A numbered figure or table; with no `label`, a line that says why there is none."""

    label: str
    title: str
    notes: list[str]
    svg: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def html_report(
    model: Map, questions: Sequence[Question] = (), *, checks: Sequence[Check] = (), source: str = ""
) -> str:
    """A map and the answers to some questions, with their methods and the Python that reproduces them.

    `checks` are this map's validations and stability, which get a section each.
    `source` is the Python expression that loads the cohort, such as 'sp.load("hcc")'. It is printed, never run.
    """
    import jinja2

    questions = [questions] if isinstance(questions, Question) else list(questions)
    if not all(isinstance(question, Question) for question in questions):
        raise DataError("A report takes a list of questions, such as [CompareQuestion(groups=['1A', '1B'])].")
    if not isinstance(checks, Sequence) or not all(isinstance(check, Check) for check in checks):
        raise DataError("`checks` takes a list of results, such as [cross_validate(model), fork_stability(model)].")
    results, cohort, cautions = _results(model, questions), model.cohort, model.phrases.cautions
    numbers: Counter[str] = Counter()
    sections = []
    for answer in [
        *_opening(model, checks),
        *(answer_of(result, model) for result in results),
        *map(check_answer, checks),
    ]:
        exhibits = (build() for key, build in answer.exhibits.items() if key not in _REPEATS)
        sections.append((answer, _items(exhibits, numbers, answer)))
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return pages.get_template("report.html").render(
        cohort=cohort,
        cautions=cautions,
        sections=sections,
        methods=[*methods(model, results), *check_methods(model, checks)],
        recipe=recipe(model, questions, source) + check_lines(checks),
        version=__version__,
        today=date.today().isoformat(),
        long_table=_LONG_TABLE,
    )


def _results(model: Map, questions: Sequence[Question]) -> list[Result]:
    """Each treatment's overview comes once, after its first question."""
    results: list[Result] = []
    surveyed = set()
    for question in questions:
        results.append(question.answer(model))
        if isinstance(question, TreatmentQuestion) and (question.treatment, question.against) not in surveyed:
            surveyed.add((question.treatment, question.against))
            results.append(question.overview(model))
    return results


def _opening(model: Map, checks: Sequence[Check]) -> list[Answer]:
    stability = next((check for check in checks if isinstance(check, Stability)), None)
    cohort, of_map = model.cohort, map_exhibits(model, stability=stability)
    size = (
        f"The cohort has {text.count(cohort.n_patients, 'patient')} with {text.count(len(cohort.visits), 'visit')}; "
        f"{cohort.n_events:,} died."
    )
    forks = [node for node in model.tree if len(node.children) > 1]
    shape = f"The map has {text.count(len(model.tree), 'node')} and {text.count(len(forks), 'fork')}."
    shown = {"map": of_map["map"]}
    if isinstance(model, RiskMap):
        scored, tiers = text.count(len(model.card.variables), "variable"), text.count(len(model.card.tiers), "tier")
        shape = f"A points card of {scored} sorts each visit into {tiers}. A node is a tier at one slice."
        shown["points-card"] = of_map["points-card"]
    elif forks:
        shape += (
            f" The first separates {' from '.join(f'“{model.phrases.rule(child)}”' for child in forks[0].children)}."
        )

    def nodes() -> Exhibit:
        whole = of_map["nodes"]()
        assert isinstance(whole.content, pd.DataFrame)
        # Whole paths would fill pages; the parent's name says the same.
        table = whole.content.drop(columns=["Id", "Path"]).map(
            lambda cell: f"{cell:,}" if isinstance(cell, int) else cell
        )
        table.insert(1, "From", [", ".join(source.name for source in node.incoming) for node in model.tree])
        table.insert(3, "Rule", [model.phrases.rule(node) for node in model.tree])
        return replace(whole, content=table)

    # The cohort's own notes stay out: they may name patients.
    return [
        Answer("Patients", " ".join([size, *model.notes]), [], cohort_exhibits(model)),
        Answer("The map", shape, [], {**shown, "nodes": nodes}),
    ]


def _items(exhibits: Iterable[Exhibit], numbers: Counter[str], answer: Answer) -> list[_Item]:
    """What the head of the section says is not said again under each exhibit."""
    items, said = [], {answer.finding, *answer.cautions}
    for exhibit in exhibits:
        content = exhibit.content
        notes = [exhibit.caption] if exhibit.caption and exhibit.caption not in said else []
        if content is None:
            items += [_Item("", exhibit.title, notes)] if notes else []
            continue
        kind = "Table" if isinstance(content, pd.DataFrame) else "Figure"
        numbers[kind] += 1
        item = _Item(f"{kind} {numbers[kind]}", exhibit.title, notes)
        if isinstance(content, pd.DataFrame):
            header, *rows = table_cells(content, _WIDE_TABLE)
            items.append(replace(item, header=[name.replace("% CI", "%\xa0CI") for name in header], rows=rows))
        else:
            width = FigureOptions(width="medium" if isinstance(content, BalanceChart) else None)
            items.append(replace(item, svg=_inline(export(Exhibit("", content), "svg", width).decode())))
    return items


def _inline(svg: str) -> str:
    """Without the XML heading, or the ids that every figure would repeat."""
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
