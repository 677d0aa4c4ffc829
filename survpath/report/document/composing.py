"""From a report's contents to its document. Figures and tables are numbered in the order of their citation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from survpath import formatting
from survpath.paths.base import Map
from survpath.report.document.check_answers import check_lines
from survpath.report.document.check_methods import check_methods
from survpath.report.document.checklist import checklist
from survpath.report.document.cohort_methods import cohort_methods
from survpath.report.document.contents import Contents, Section
from survpath.report.document.headings import CHECKS, COHORT, MAP, QUESTIONS
from survpath.report.document.methods import methods, question_methods
from survpath.report.document.narrative import Cite, Sentence, advice, main_keys, narrative
from survpath.report.document.parts import Document, Item, Paragraph, Part, Reproduction, kind_of
from survpath.report.document.python_lines import recipe
from survpath.report.document.sending import needs_of
from survpath.report.exhibits.base import Exhibit
from survpath.tables import Table
from survpath.version import __version__

_LONGEST_MAIN_TABLE = 80  # rows, or two pages
_SELF_EXPLANATORY = (
    "patients",
    "map",
    "cox",
    "stability",
    "sensitivity",
    "sets",
)  # by their exhibits' titles


def composed(contents: Contents, source: str = "") -> Document:
    """`source` is the Python expression that loads the cohort."""
    model, cohort = contents.model, contents.model.cohort
    numbers: Counter[tuple[str, bool]] = Counter()
    has_test_sets = cohort.sets is not None or any(each.kind == "sets" for each in contents.sections)
    results = [_Numbering(each, model, numbers, has_test_sets).part() for each in contents.in_order()]
    by_heading = {
        COHORT: cohort_methods(model),
        MAP: methods(model),
        QUESTIONS: question_methods(contents.results),
        CHECKS: check_methods(contents.checks, cohort.endpoint),
    }
    by_heading = {heading: paragraphs for heading, paragraphs in by_heading.items() if paragraphs}
    ticked = checklist(model, list(by_heading), results)
    return Document(
        title=f"Survival paths: {cohort.name}",
        stamp=f"{date.today().isoformat()} · survpath {__version__} · data {cohort.digest[:12]}",
        is_simulated=cohort.simulated,
        cautions=model.phrases.cautions,
        left_out=contents.left_out,
        methods=by_heading,
        results=results,
        reproduction=_reproduction(contents, source),
        checklist=Item("checklist", ticked, numbers["Table", True] + 1, is_supplementary=True),
    )


def _reproduction(contents: Contents, source: str) -> Reproduction:
    cohort = contents.model.cohort
    facts = [
        ("Data", cohort.name),
        ("Credit", cohort.credit),
        ("SHA-256 of the checked data", cohort.digest),
        ("Software", f"survpath {__version__}"),
    ]
    code = recipe(contents.model, contents.questions, source) + check_lines(contents.checks)
    return Reproduction([fact for fact in facts if fact[1]], needs_of(code, cohort), code)


class _Numbering:
    """Of one section. `numbers` counts what the sections before it have used."""

    def __init__(self, section: Section, model: Map, numbers: Counter[tuple[str, bool]], has_test_sets: bool) -> None:
        self._has_test_sets = has_test_sets
        self._section = section
        self._model = model
        self._numbers = numbers
        self._shown = {key: each for key, each in section.exhibits.items() if each.content is not None}
        self._main = main_keys(section.kind, self._shown)
        self._items: dict[str, Item] = {}

    def part(self) -> Part:
        section = self._section
        paragraphs = [self._paragraph(sentences) for sentences in narrative(section, self._model)]
        paragraphs = list(filter(None, [*paragraphs, self._the_rest()]))
        absent = {key: self._trimmed(each) for key, each in section.exhibits.items() if key not in self._shown}
        items, answer = list(self._items.values()), section.answer
        notes = [f"{each.title}: {each.caption}" for each in absent.values() if each.caption]
        if section.kind == "patients":  # the cohort's own notes stay out: they may name patients
            notes.insert(0, " ".join(self._model.notes))
        return Part(section.kind, answer.title, paragraphs, advice(section), answer.cautions, notes, items, absent)

    def _paragraph(self, sentences: Sequence[Sentence]) -> Paragraph:
        """A sentence that cites only what is not there is dropped."""
        found: Paragraph = []
        for sentence in sentences:
            if any(isinstance(piece, Cite) and not self._shown.keys() & piece.keys for piece in sentence):
                continue
            if found:
                found.append(" ")
            for piece in sentence:
                found += self._cited(piece.keys) if isinstance(piece, Cite) else [piece]
        return found

    def _cited(self, keys: Sequence[str]) -> Paragraph:
        return _listed([[self._item(key)] for key in keys if key in self._shown])

    def _the_rest(self) -> Paragraph:
        """So that the text cites everything."""
        rest = [key for key in self._shown if key not in self._items]
        if not rest:
            return []
        named: list[Paragraph] = [
            [self._item(key), f" ({formatting.mid_sentence(self._shown[key].title)})"] for key in rest
        ]
        return ["Further results are in ", *_listed(named), "."]

    def _item(self, key: str) -> Item:
        if key not in self._items:
            exhibit = self._shown[key]
            is_long = isinstance(exhibit.content, Table) and len(exhibit.content) > _LONGEST_MAIN_TABLE
            series = kind_of(exhibit), is_long or key not in self._main
            self._numbers[series] += 1
            subject = "" if self._section.kind in _SELF_EXPLANATORY else self._section.answer.title
            shown = self._with_its_set(key, self._trimmed(exhibit))
            self._items[key] = Item(key, shown, self._numbers[series], series[1], subject)
        return self._items[key]

    def _with_its_set(self, key: str, exhibit: Exhibit) -> Exhibit:
        """A figure or table is read apart from the text that says whose it is."""
        is_divided = self._model.cohort.sets is not None
        shows_tests = self._section.kind in ("sets", "external") or key == "sets-baseline"
        if not self._has_test_sets or shows_tests or (is_divided and key in ("flow-diagram", "exclusions")):
            return exhibit
        return replace(exhibit, caption=f"In the derivation set. {exhibit.caption}".strip())

    def _trimmed(self, exhibit: Exhibit) -> Exhibit:
        answer = self._section.answer
        in_the_text = {answer.finding, *answer.cautions, *self._model.phrases.cautions} - set(exhibit.marks)
        has_legend = exhibit.content is not None and kind_of(exhibit) == "Figure"  # which must be readable alone
        caption = "" if exhibit.caption in in_the_text and not has_legend else exhibit.caption
        cautions = tuple(each for each in exhibit.cautions if each not in in_the_text)
        return replace(exhibit, caption=caption, cautions=cautions)


def _listed(entries: Sequence[Sequence[str | Item]]) -> Paragraph:
    found: Paragraph = []
    for number, entry in enumerate(entries, 1):
        if number > 1:
            found.append(" and " if number == len(entries) else ", ")
        found += entry
    return found
