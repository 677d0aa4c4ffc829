"""Tables in Word, with a journal's three rules.

A table's XML is written in one piece: python-docx searches the whole table for every cell that it is asked for.
"""

from collections.abc import Sequence
from xml.sax.saxutils import quoteattr

import pandas as pd

from survpath.errors import DataError
from survpath.report.charts.line_breaks import printable
from survpath.report.files.word_file import WordFile, paragraph, run
from survpath.report.files.word_layout import INDENT, Part, estimate_lines, lay_out
from survpath.tables import Table

WORD_ROWS, WORD_CELLS = 5_000, 100_000  # Word takes minutes to open a much larger table
_STYLES = {9: "TableText", 8: "TableTextSmall", 7: "TableTextSmallest"}
_KEPT_WHOLE = 25  # rows; a longer table may run over a page
_KEPT_AT_ENDS = 3  # rows of such a table
_TWIPS = 20  # to a point
_NEW_LINE = '<w:r><w:t xml:space="preserve"> </w:t><w:br/></w:r>'


class WordTable:
    """The first of `cells` is the header. `page` is the shape of page that it needs."""

    def __init__(self, cells: Sequence[Sequence[str]]) -> None:
        self._header = [name.replace("% CI", "%\xa0CI") for name in cells[0]]
        self._rows = cells[1:]
        self.page, size, self._parts = lay_out(self._header, self._rows)
        self._style = _STYLES[size]

    def add_to(self, file: WordFile, title: str, notes: Sequence[str]) -> None:
        """Under the caption that was just written, with the notes below."""
        for number, part in enumerate(self._parts):
            if number:
                file.write("Caption", ["Continued: further columns"])
            file.add(self._xml(part, title))
        file.write("TableNote", [" ".join(notes)])

    def _xml(self, part: Part, title: str) -> str:
        widths = [round(_TWIPS * width) for width in part.widths]
        properties = (
            f'<w:tblStyle w:val="ThreeRules"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
            f'<w:tblLook w:val="0620" w:firstRow="1"/><w:tblCaption w:val={quoteattr(printable(title)[:255])}/>'
        )
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        rows = []
        for number, row in enumerate([self._header, *self._rows]):
            stays = len(self._rows) <= _KEPT_WHOLE or not _KEPT_AT_ENDS <= number <= len(self._rows) - _KEPT_AT_ENDS
            cells = (
                self._cell(row[column], width, split=bool(number) and column in part.split, stays=stays)
                for column, width in zip(part.columns, widths, strict=True)
            )
            repeats = "" if number else "<w:tblHeader/>"
            rows.append(f"<w:tr><w:trPr><w:cantSplit/>{repeats}</w:trPr>{''.join(cells)}</w:tr>")
        return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"

    def _cell(self, words: str, width: int, *, split: bool, stays: bool) -> str:
        """One that `stays` is on the same page as the row below."""
        properties = "<w:keepNext/>" if stays else ""
        if words.startswith("  "):
            words, properties = words[2:], f'{properties}<w:ind w:left="{round(_TWIPS * INDENT)}"/>'
        runs = _NEW_LINE.join(map(run, estimate_lines(words))) if split else run(words)
        text = paragraph(self._style, runs, properties)
        return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{text}</w:tc>'


def to_docx(table: Table | pd.DataFrame, title: str = "", notes: Sequence[str] = ()) -> bytes:
    """A file of one table, between its title and its notes."""
    _check_size(len(table), len(table.columns))
    laid_out = WordTable([table.headings, *table.text_rows()] if isinstance(table, Table) else _own_data(table))
    file = WordFile(title, laid_out.page)
    if title:
        file.write("Caption", [title])
    laid_out.add_to(file, title, notes)
    return file.to_bytes()


def _own_data(table: pd.DataFrame) -> list[Sequence[str]]:
    """A gap is an empty cell, 61.0 is 61, and a date has no midnight."""
    columns = []
    for _, values in table.items():
        text = values.map("{:.15g}".format) if values.dtype.kind == "f" else values.astype(str)
        columns.append(text.where(values.notna(), "").tolist())
    return [list(map(str, table.columns)), *zip(*columns, strict=True)]


def _check_size(rows: int, columns: int) -> None:
    for size, limit, what in ((rows, WORD_ROWS, "rows"), (rows * columns, WORD_CELLS, "cells")):
        if size > limit:
            raise DataError(
                f"This table has {size:,} {what}, and a Word table may have {limit:,}. Save it as XLSX or CSV."
            )
