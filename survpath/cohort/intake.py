"""Open a file once, look at it, and try options on it until it loads. `survpath.load` and `check` stand on this.

    file = DataFile(path, name="visits.xlsx")       # DataError if it cannot be read at all
    file.sheets(), file.preview(), file.columns()   # to show
    options = file.propose()                        # for the user to confirm or change
    try:
        loaded = file.load(options)
    except Ambiguity as doubt:                      # ask doubt.question, offering doubt.choices
        options = options.updated(**{doubt.option: answer})
    except Contradictions as found:                 # show found.table, and offer to go on without found.patients
        options = options.updated(contradictions="leave_out")
    except DataError as error:                      # anything else: show str(error)
        ...
    loaded.cohort, loaded.summary, loaded.inferences, loaded.unmatched
    loaded.confirmed.to_dict()                      # JSON for a study; Options.from_dict brings it back

Patients who were left out are counted in `Cohort.exclusions`. Every method may raise the Ambiguity about `encoding`.
Messages, previews and tables hold patient data: show them to the user, and never log them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from survpath import formatting
from survpath.cohort.assembling.account import Account
from survpath.cohort.assembling.assembly import assemble, described
from survpath.cohort.assembling.column_summary import Column, describe_columns
from survpath.cohort.assembling.proposal import propose
from survpath.cohort.assembling.sheets import chosen_sheets, likely_sheets
from survpath.cohort.checking.building import build_cohort
from survpath.cohort.cohort import Cohort
from survpath.cohort.reading.files import SUFFIXES
from survpath.cohort.reading.limits import MAX_BYTES, MAX_COLUMNS
from survpath.cohort.reading.options import Layout, Options
from survpath.cohort.reading.questions import Ambiguity, Choice, Contradictions, Inference
from survpath.cohort.reading.sources import Source, open_tables
from survpath.cohort.reading.table import Table, as_text
from survpath.stats.kaplan_meier import kaplan_meier

__all__ = [
    "MAX_BYTES",
    "MAX_COLUMNS",
    "SUFFIXES",
    "Ambiguity",
    "Choice",
    "Column",
    "Contradictions",
    "DataFile",
    "Inference",
    "Loaded",
    "Options",
    "describe",
]
_UNSET = Options()
_UNMATCHED = ["patient", "sheet", "absent_from"]


@dataclass(frozen=True, eq=False)
class Loaded:
    """A cohort and how it was read.

    Attributes
    ----------
    inferences
        What the data decided and the user should confirm: origin, unit, encoding, order of day and month.
    unmatched
        The ids that only one of two joined sheets has: `patient`, `sheet` and `absent_from`.
    layouts
        What each table was found to hold.
    account
        What became of every row: its `summary`, and the rows `left_out()`. An example has none.
    held_back
        The columns that seem to look ahead, each with the reason. The option `known_at_visit` admits them.
    """

    cohort: Cohort
    options: Options
    inferences: tuple[Inference, ...] = ()
    unmatched: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=_UNMATCHED))
    layouts: Mapping[str, Layout] = field(default_factory=dict)
    account: Account | None = None
    held_back: Mapping[str, str] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        return describe(self.cohort)

    @property
    def confirmed(self) -> Options:
        """The options with every inference written in, so that a later load has nothing to guess."""
        return self.options.updated(**{inference.option: inference.value for inference in self.inferences})


class DataFile:
    """A file or DataFrame, held in memory. Threads may share it.

    `name` is the file's name as the user knows it, where the path is that of an upload. The methods that show the
    file take the options so far, because the encoding and the named columns decide how the header is read.
    """

    def __init__(self, source: Source, name: str | None = None) -> None:
        opened = open_tables(source, name)
        self.name, self._read = opened.name, opened.sheets
        self.skipped = opened.skipped  # by name, why each file of a folder or ZIP was not read

    def hidden(self, options: Options = _UNSET) -> set[str]:
        """The sheets that their workbook does not show."""
        return {name for name, table in self._tables(options).items() if table.hidden}

    def sheets(self, options: Options = _UNSET) -> dict[str, int]:
        """The rows of each sheet that holds a table. A format without sheets has one, called ""."""
        return {name: len(table.cells) for name, table in self._tables(options).items()}

    def preview(self, sheet: str | None = None, rows: int = 10, options: Options = _UNSET) -> pd.DataFrame:
        """The first rows of a sheet (by default the first) as text, under the row numbers that the user sees."""
        tables = self._tables(options)
        table = tables[chosen_sheets(tables, Options(sheet=() if sheet is None else (sheet,)))[0]]
        return table.cells.head(rows).astype(object).map(lambda value: "" if pd.isna(value) else as_text(value))

    def columns(self, options: Options = _UNSET) -> list[Column]:
        """The columns of every sheet, or of those in `options.sheet`, and any that a known export adds."""
        tables = self._tables(options)
        shown = {name: table for name, table in tables.items() if name in options.sheet} or tables
        columns = [column for name, table in shown.items() for column in describe_columns(table, name)]
        known = {column.name for column in columns}
        for name, table in described(shown, _UNSET, Account(shown))[0].items():
            columns += describe_columns(table.without_columns(list(known)), name)
        return columns

    def propose(self, options: Options = _UNSET) -> Options:
        """`options` with likely columns in the roles that it leaves open. A role with no likely column stays None."""
        sheets = self._tables(options)
        tables, implied = described(sheets, replace(options, variables=None), Account(sheets))
        proposal = Options.from_dict(propose(tables, implied) | options.to_dict())
        together = likely_sheets(tables, proposal) if tables.keys() <= sheets.keys() else []
        return replace(proposal, sheet=proposal.sheet or tuple(together))

    def load(self, options: Options) -> Loaded:
        """Raises Ambiguity, Contradictions or a plain DataError."""
        return _loaded(self._tables(options), options, self.name)

    def load_and_close(self, options: Options) -> Loaded:
        """As `load`, but the file's bytes are let go before the cohort is built, so the file cannot be used again."""
        tables = self._tables(options)
        del self._read
        return _loaded(tables, options, self.name)

    def _tables(self, options: Options) -> dict[str, Table]:
        return self._read(options.encoding, frozenset(options.roles.values()))


def _loaded(tables: dict[str, Table], options: Options, file_name: str) -> Loaded:
    built = build_cohort(*assemble(tables, options))
    table = built.table
    return Loaded(
        replace(built.cohort, name=options.name or Path(file_name).stem),
        options,
        tuple(dict.fromkeys(table.inferences)),
        pd.DataFrame(table.unmatched, columns=_UNMATCHED),
        table.layouts,
        table.account,
        built.held_back,
    )


def describe(cohort: Cohort) -> str:
    """The cohort in a sentence. Follow-up is the reverse Kaplan-Meier median, from the first visit."""
    first = cohort.first_row[:-1]
    follow_up = kaplan_meier(cohort.time[first], ~cohort.event[first]).median
    ended = f"{cohort.n_events:,} {cohort.endpoint.happened}"
    if cohort.endpoint.is_one_cause and cohort.endpoint.event_name:
        ended = f"{cohort.n_events:,} with the outcome “{cohort.endpoint.event_name}”"
    return (
        f"{formatting.count(cohort.n_patients, 'patient')}, {ended}, "
        f"median follow-up {formatting.months(follow_up)}, {formatting.count(len(cohort.visits), 'visit')}."
    )
