"""The report: one HTML file that needs nothing else, and holds no patient's row or id."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd

from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.charts.kinds import BalanceChart
from survpath.report.document.check_answers import Check, check_lines
from survpath.report.document.check_methods import check_methods
from survpath.report.document.contents import CLOSING, Contents, Section
from survpath.report.document.methods import methods
from survpath.report.document.python_lines import recipe
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FigureOptions, export
from survpath.report.files.table_cells import table_cells
from survpath.report.questions import Question, with_usual_cox
from survpath.tables import Table
from survpath.version import __version__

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
    model: Map, questions: Sequence[Question] = (), *, checks: Sequence[Check] = (), source: str = "", cox: bool = True
) -> str:
    """A map and the answers to some questions, with their methods and the Python that reproduces them.

    `checks` get a section each: this map's validations and stability, and the results of `rank_measures`,
    `check_calibration` and `regressor_study` on its cohort.
    `source` is the Python expression that loads the cohort, such as 'sp.load("hcc")'. It is printed, never run.
    Unless `cox` is false or a question is a `CoxQuestion`, the report gains the Cox table of the first slice.
    """
    questions = [questions] if isinstance(questions, Question) else list(questions)
    if not all(isinstance(question, Question) for question in questions):
        raise DataError("A report takes a list of questions, such as [CompareQuestion(groups=['1A', '1B'])].")
    if not isinstance(checks, Sequence) or not all(isinstance(check, Check) for check in checks):
        raise DataError("`checks` takes a list of results, such as [cross_validate(model), fork_stability(model)].")
    contents = Contents(model)
    for question in with_usual_cox(questions) if cox else questions:
        contents.add_question(question)
    for check in checks:
        contents.add_check(check)
    return written_report(contents, source)


def written_report(contents: Contents, source: str = "") -> str:
    import jinja2

    model = contents.model
    numbers: Counter[str] = Counter()
    sections = [(each.answer, _items(each, numbers)) for each in [*contents.opening(), *contents.sections]]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return pages.get_template("report.html").render(
        cohort=model.cohort,
        cautions=model.phrases.cautions,
        left_out=contents.left_out,
        closing=CLOSING,
        sections=sections,
        methods=[*methods(model, contents.results), *check_methods(contents.checks, model.cohort.endpoint)],
        recipe=recipe(model, contents.questions, source) + check_lines(contents.checks),
        version=__version__,
        today=date.today().isoformat(),
        long_table=_LONG_TABLE,
    )


def _items(section: Section, numbers: Counter[str]) -> list[_Item]:
    """What the head of the section says is not said again under each exhibit."""
    items = []
    in_the_head = {section.answer.finding, *section.answer.cautions}
    for exhibit in section.exhibits:
        content = exhibit.content
        notes = [exhibit.caption] if exhibit.caption and exhibit.caption not in in_the_head else []
        if content is None:
            if notes:
                items.append(_Item("", exhibit.title, notes))
            continue
        kind = "Table" if isinstance(content, Table | pd.DataFrame) else "Figure"
        numbers[kind] += 1
        item = _Item(f"{kind} {numbers[kind]}", exhibit.title, notes)
        if isinstance(content, Table | pd.DataFrame):
            header, *rows = table_cells(content, _WIDE_TABLE)
            items.append(replace(item, header=[name.replace("% CI", "%\xa0CI") for name in header], rows=rows))
        else:
            width = FigureOptions(width="medium" if isinstance(content, BalanceChart) else None)
            items.append(replace(item, svg=_inline(export(Exhibit("", content), "svg", width).decode())))
    return items


def _inline(svg: str) -> str:
    """Without the XML heading, or the ids that every figure would repeat."""
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
