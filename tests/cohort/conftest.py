"""The clean cohort, and writers that save it in each format."""

import datetime
import gzip
import io
import struct
from pathlib import Path

import pandas as pd
import pytest

INPUTS = Path(__file__).parents[1] / "inputs"


def write_xlsx(path, sheets, merge=None):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if merge:
                sheet.merge_range(*merge)
    return path


def rows_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def _xls(frame, path):
    import xlwt

    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Visits"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for number, row in enumerate(rows_of(frame)):
        for column, value in enumerate(row):
            sheet.write(number, column, value, *([dated] if isinstance(value, datetime.date) else []))
    book.save(str(path))


def _xlsm(frame, path):
    """With the content type and the part of a macro workbook; the part is never opened, so it need be no program."""
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_vba_project(io.BytesIO(b"no macro"), is_stream=True)
        sheet = book.add_worksheet("Visits")
        for number, row in enumerate(rows_of(frame)):
            sheet.write_row(number, 0, row)


def _pyreadstat(writer, **settings):
    def write(frame, path):
        import pyreadstat

        getattr(pyreadstat, writer)(frame, str(path), **settings)

    return write


def r_object(values, **attributes):
    """R's serialisation of a vector, or of a list where the values are serialised objects."""
    kind = {str: 16, int: 13, float: 14, bytes: 19}[type(values[0])]
    out = struct.pack(">ii", kind | bool(attributes) << 9 | ("class_" in attributes) << 8, len(values))
    for value in values:
        out += (
            _r_text(value) if kind == 16 else value if kind == 19 else struct.pack(">i" if kind == 13 else ">d", value)
        )
    return out + (_r_pairs(attributes) if attributes else b"")


def _r_text(text):
    return struct.pack(">ii", 0x8009, len(text.encode())) + text.encode()


def _r_pairs(named):
    tags = {"class_": "class", "row_names": "row.names"}
    pairs = (
        struct.pack(">ii", 0x402, 1) + _r_text(tags.get(name, name)) + (item if type(item) is bytes else r_object(item))
        for name, item in named.items()
    )
    return b"".join(pairs) + struct.pack(">i", 254)


def r_frame(frame, **columns):
    """A tibble with dates and factors as R stores them; `columns` replaces some with serialised vectors."""
    for name, column in frame.items():
        if column.dtype.kind == "M":
            columns.setdefault(name, r_object((column.astype("int64") / 86_400e9).tolist(), class_=["Date"]))
        elif column.dtype == "category":
            codes = (column.cat.codes + 1).tolist()
            columns.setdefault(name, r_object(codes, levels=list(column.cat.categories), class_=["factor"]))
        else:
            columns.setdefault(name, r_object(column.tolist()))
    about = {"names": list(frame), "class_": ["tbl_df", "tbl", "data.frame"], "row_names": [-(2**31), -len(frame)]}
    return r_object([columns[name] for name in frame], **about)


def write_r(path, content):
    """An RDS file of one serialised object, or an RData file of a dict of them."""
    head = b"X\n" + struct.pack(">iii", 2, 0x40300, 0x20300)
    path.write_bytes(gzip.compress(b"RDX2\n" + head + _r_pairs(content) if type(content) is dict else head + content))
    return path


WRITERS = {
    "xlsx": lambda frame, path: write_xlsx(path, {"Visits": rows_of(frame)}),
    "xlsm": _xlsm,
    "xls": _xls,
    "ods": lambda frame, path: frame.to_excel(path, engine="odf", index=False),
    "sav": _pyreadstat("write_sav"),
    "zsav": _pyreadstat("write_sav", compress=True),
    "dta": _pyreadstat("write_dta"),
    "old.dta": lambda frame, path: frame.to_stata(path, version=114, write_index=False, convert_dates={"date": "td"}),
    "xpt": _pyreadstat("write_xport"),
    "rds": lambda frame, path: write_r(path, r_frame(frame)),
    "RData": lambda frame, path: write_r(path, {"seed": r_object([1]), "visits": r_frame(frame)}),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


class Saver:
    xlsx, rows = staticmethod(write_xlsx), staticmethod(rows_of)
    r, r_frame, r_object = staticmethod(write_r), staticmethod(r_frame), staticmethod(r_object)

    def __call__(self, frame, path):
        WRITERS[path.name.partition(".")[2]](frame, path)
        return path


@pytest.fixture(scope="session")
def save():
    return Saver()


@pytest.fixture(params=WRITERS)
def suffix(request):
    return request.param


@pytest.fixture
def visits():
    """The first ten patients of clean.csv."""
    types = {"patient": str, "treatment": "category"}
    frame = pd.read_csv(INPUTS / "clean.csv", dtype=types, keep_default_na=False, parse_dates=["date"])
    return frame[frame["patient"] <= "010"].copy()
