"""The files of SPSS, Stata and SAS, and Parquet."""

import io
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Label
from survpath.cohort.reading.limits import MAX_CELLS, check_expanded, check_shape
from survpath.cohort.reading.table import Table, from_stored_frame

# pyreadstat knows a date only by a list of common display formats. These are the others, for dates, for moments, and
# for lengths of time in seconds.
_NONE = "(?!)"
_SAS = (r"(?i)(WORDDAT[EX]|WEEKDAT[EX]|MONYY|(MMYY|YYMM|YYQ)[CDNPS]?|YYMON|EURDFD[DE]|NLDATE)\d*\.?$", _NONE, _NONE)
_TIME_FORMATS = {
    "read_sav": ("MOYR|QYR|WKYR", _NONE, "DTIME"),
    "read_dta": ("%-?t?d", "%-?t[cC]", _NONE),
    "read_sas7bdat": _SAS,
    "read_xport": _SAS,
}


def read_package(reader: str, data: bytes, encoding: str | None) -> dict[str, Table]:
    """`reader` names a function of pyreadstat. It turns the codes that the file declares as missing into gaps."""
    import pyreadstat

    def read(**settings: Any) -> Any:
        return getattr(pyreadstat, reader)(io.BytesIO(data), **settings, **({"encoding": encoding} if encoding else {}))

    _, about = read(metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    formats = {name: shown or "" for name, shown in about.original_variable_types.items()}
    dates, moments, spans = (
        [name for name, shown in formats.items() if re.match(pattern, shown)] for pattern in _TIME_FORMATS[reader]
    )
    # Some files do not say how many rows they have.
    read_rows = partial(read, row_limit=0 if about.number_rows else MAX_CELLS // about.number_columns + 1)
    read_dated = partial(
        read_rows,
        extra_date_formats=[formats[name] for name in dates],
        extra_datetime_formats=[formats[name] for name in moments],
    )
    try:
        frame, about = read_dated(dates_as_pandas_datetime=True)
    except pd.errors.OutOfBoundsDatetime:
        frame, about = read_dated()  # a stand-in such as 31 December 9999; as text, it is reported with its row
    if spans:
        # pyreadstat gives a time of day, without the whole days.
        frame[spans] = read_rows(usecols=spans, disable_datetime_conversion=True)[0][spans] / 86_400
    short = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    table = from_stored_frame(frame.astype({name: np.float32 for name in short if frame[name].dtype.kind == "f"}))
    for name in table.cells:
        title, worded = about.column_names_to_labels.get(name) or "", about.variable_value_labels.get(name, {})
        if title or worded:
            table.labels[name] = Label(title.strip(), values=worded)
    return {"": table}


def read_parquet(data: bytes, encoding: str | None) -> dict[str, Table]:
    import pyarrow.parquet as parquet

    about = parquet.read_metadata(io.BytesIO(data))
    check_shape(about.num_rows, about.num_columns)
    check_expanded(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    # As a dictionary, a long text that repeats is held once.
    texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
    stored = parquet.ParquetFile(io.BytesIO(data), read_dictionary=texts).read(use_threads=False)
    frame = stored.to_pandas(date_as_object=False, integer_object_nulls=True, use_threads=False)
    return {"": from_stored_frame(frame)}
