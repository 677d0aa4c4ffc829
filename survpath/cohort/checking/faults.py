"""The list of every cell that stops a load."""

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.assembling.visit_table import VisitTable, fault_listings
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.endpoint import CENSORED, Endpoint
from survpath.cohort.reading.option_names import off_the_page
from survpath.cohort.reading.questions import Contradictions, Remedy
from survpath.formatting import count
from survpath.stats.arrays import Bools

MOST_NAMED = 3  # rows of each problem, and problems, in the message
_TOO_MANY = 0.05  # of the patients; so many never go wrong at random


def faulty_rows(table: VisitTable, ids: pd.Series) -> Bools:
    """All rows of the patients with a fault, and the rows that belong to nobody."""
    patient = ids.cat.codes.to_numpy()
    marked = np.zeros(len(patient), dtype=np.bool_)
    for fault in table.faults:
        marked |= fault.rows
    for listing in table.earlier_faults:
        marked |= ids.isin(listing["patient"]).to_numpy()
    return np.isin(patient, patient[marked])


def contradictions(table: VisitTable, ids: pd.Series, follow_up: FollowUp) -> Contradictions:
    parts = _by_problem([*table.earlier_faults, *fault_listings(table, ids)])
    sentences = [_sentence(part) for part in parts[:MOST_NAMED]]
    if more := sum(map(len, parts[MOST_NAMED:])):
        sentences.append(f"There {'is' if more == 1 else 'are'} {count(more, 'more problem')}.")
    listing = pd.concat(parts).sort_values("patient", kind="stable", ignore_index=True)
    remedies = tuple({fault.way_out.text: fault.way_out for fault in table.faults if fault.way_out}.values())
    sentences += [off_the_page(_how_to(remedy)) for remedy in remedies]

    whom, would_bias = _who_would_go(faulty_rows(table, ids), ids, follow_up)
    n_patients = listing["patient"][listing["patient"] != ""].nunique()
    if n_patients < len(ids.cat.categories):
        those = count(n_patients, "patient") if n_patients else "those rows"
        sentences.append(off_the_page(f'To go on without {those}, set contradictions to "leave_out". {whom}'.strip()))
    return Contradictions("\n".join(filter(None, sentences)), listing, remedies, whom, would_bias)


def _by_problem(listings: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """A row that belongs to nobody has no outcome either, which need not be said."""
    cells = pd.concat(listings).drop_duplicates()
    cells = cells[(cells["patient"] != "") | ~cells.duplicated(["sheet", "row"])]
    return [part for _, part in cells.groupby(["sheet", "column", "problem"], sort=False)]


def _how_to(remedy: Remedy) -> str:
    return f"{remedy.text}: set {remedy.option} to {remedy.value!r}."


def _who_would_go(rows: Bools, ids: pd.Series, follow_up: FollowUp) -> tuple[str, bool]:
    """The faulty patients in words, and whether the cohort would fare differently without them."""
    from scipy.stats import fisher_exact

    first = np.flatnonzero((~ids.duplicated() & ids.notna()).to_numpy())
    goes, cause = rows[first], follow_up.cause.iloc[first]
    if not goes.any() or goes.all():
        return "", bool(goes.any())
    ended = (cause.notna() & (cause != CENSORED)).to_numpy()
    counts = [[int((side & ended).sum()), int((side & ~ended).sum())] for side in (goes, ~goes)]
    would_bias = bool(goes.mean() > _TOO_MANY and goes.sum() > 1) or fisher_exact(counts).pvalue < 0.05
    whom = (
        f"Leaving them out removes {goes.sum():,} of {count(len(goes), 'patient')}. Of them, {counts[0][0]:,} "
        f"{Endpoint(kind=follow_up.kind).happened} ({formatting.percent(ended[goes].mean())}), "
        f"against {formatting.percent(ended[~goes].mean())} of the others."
    )
    return whom + (" That may bias every figure." if would_bias else ""), bool(would_bias)


def _sentence(part: pd.DataFrame) -> str:
    places = [_place(cell.row, cell.patient, cell.value) for cell in part.head(MOST_NAMED).itertuples()]
    more = f" and {count(len(part) - MOST_NAMED, 'more row')}" if len(part) > MOST_NAMED else ""
    fault = part.iloc[0]
    sheet = f" of sheet {fault['sheet']!r}" if fault["sheet"] else ""
    return f"Column {fault['column']!r}{sheet} {fault['problem']}: {', '.join(places)}{more}. {fault['remedy']}"


def _place(row: object, patient: str, value: str) -> str:
    details = []
    if patient:
        details.append(f"patient {patient[:40]}")
    if value:
        details.append(repr(value[:40]))
    return f"row {row} ({', '.join(details)})" if details else f"row {row}"
