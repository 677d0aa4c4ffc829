"""The TRIPOD+AI checklist of one report, looked up from what it holds."""

from collections.abc import Sequence

from survpath import formatting
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.report.document.cohort_methods import accrual
from survpath.report.document.headings import METHODS, REPRODUCTION
from survpath.report.document.parts import Part, general_key
from survpath.report.document.tripod_items import (
    CENTRES,
    DATES,
    FORKS,
    REQUIREMENTS,
    SENSITIVITY,
    Evidence,
    Requirement,
)
from survpath.report.exhibits.base import Exhibit
from survpath.tables import Column, Table

_COLUMNS = (
    Column("item", "Item"),
    Column("topic", "Topic"),
    Column("status", "Status"),
    Column("where", "Where"),
    Column("to_do", "Still to do"),
)
_CAPTION = (
    "The numbers are those of TRIPOD+AI (Collins GS and colleagues, BMJ 2024;385:e078378); the topics are survpath's "
    "summaries, so read the original before you submit. It describes this report as it was written, before any edit."
)


def checklist(model: Map, method_headings: Sequence[str], results: Sequence[Part]) -> Exhibit:
    """An item is "Met" only if the report holds all that it needs and nothing is left for the authors."""
    report = _Report(model, method_headings, results)
    table = Table(_COLUMNS, map(report.row, REQUIREMENTS))
    return Exhibit("Where this report meets TRIPOD+AI", table, _CAPTION, simulated=model.cohort.simulated)


class _Report:
    def __init__(self, model: Map, method_headings: Sequence[str], results: Sequence[Part]) -> None:
        self._places = {heading: f"{METHODS}: {heading}" for heading in method_headings} | {REPRODUCTION: REPRODUCTION}
        self._results = results
        self._without = () if isinstance(model, SurvivalPath) else (FORKS, SENSITIVITY)  # a risk map has no forks
        sets = model.cohort.sets
        self._has_tests = bool(sets) or any(part.kind in ("sets", "later", "external") for part in results)
        self._void = [] if accrual(model.cohort) else [DATES]  # where the place is there, but not the answer
        if sets and not sets.division.column:
            self._void.append(CENTRES)

    def row(self, item: Requirement) -> list[str]:
        if item.moot:
            return [item.number, item.topic, "Does not apply", "", item.moot]
        needed = [each for each in item.evidence if each not in self._without]
        held = [each for each in needed if each not in self._void and self._where([each])]
        to_do = list(dict.fromkeys(filter(None, (self._remedy(each) for each in needed if each not in held))))
        authors = item.authors or (item.with_tests if self._has_tests else "")
        if item.only_helps or not needed:
            status = "Authors only"
        elif not held:
            status = "Not met"
        else:
            status = "Met" if held == needed and not authors else "Partly met"
        if authors:
            to_do.append(f"Authors: {formatting.lower_first(authors)}")
        return [item.number, item.topic, status, "; ".join(self._where(held)), " ".join(to_do)]

    def _where(self, needed: Sequence[Evidence]) -> list[str]:
        """Headings of the methods, and then each section of the results with its figures and tables."""
        found = [self._places[each.heading] for each in needed if each.heading in self._places and self._sections(each)]
        for part in self._results:
            keys = {key for each in needed if part in self._sections(each) for key in each.keys}
            if labels := [item.label for item in part.items if general_key(item.key) in keys]:
                found.append(f"{part.title} ({', '.join(labels)})")
            elif any(each.may_be_empty and part.absent.keys() & each.keys for each in needed):
                found.append(part.title)
        return found

    def _remedy(self, lacking: Evidence) -> str:
        """If the analysis was run and had nothing to show, running it again would not help."""
        empty = [part.absent[key] for part in self._sections(lacking) for key in lacking.keys if key in part.absent]
        if empty:
            return f"“{empty[0].title}” has nothing to show for these data."
        return lacking.remedy

    def _sections(self, evidence: Evidence) -> list[Part]:
        return [part for part in self._results if not evidence.kinds or part.kind in evidence.kinds]
