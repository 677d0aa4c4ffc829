"""The files of SPSS, Stata and SAS, and Parquet."""

import io
from typing import Any

import numpy as np

from survpath.cohort.cohort import Label
from survpath.cohort.reading.limits import MAX_CELLS, check_expanded, check_shape
from survpath.cohort.reading.table import Table, from_stored_frame


def read_package(reader: str, data: bytes, encoding: str | None) -> dict[str, Table]:
    """`reader` names a function of pyreadstat. It turns the codes that the file declares as missing into gaps."""
    import pyreadstat

    def read(**settings: Any) -> Any:
        return getattr(pyreadstat, reader)(io.BytesIO(data), **settings, **({"encoding": encoding} if encoding else {}))

    _, about = read(metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    # Some files do not say how many rows they have.
    frame, about = read(
        dates_as_pandas_datetime=True, row_limit=0 if about.number_rows else MAX_CELLS // about.number_columns + 1
    )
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
