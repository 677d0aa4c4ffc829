"""Each row's patient."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from survpath.cohort.assembling.patients import is_in_one_case
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.table import Table, as_category, listed, text_column, without_unused
from survpath.errors import DataError


def read_ids(table: Table, options: Options) -> pd.Series:
    """Each row's patient, as a category of text in sorted order."""
    if options.id is None:
        table.notes.append("No id column was named, so each row is a patient of its own.")
        ids = text_column(pd.Series(np.arange(1, len(table.cells) + 1)))
    else:
        column = table.cells[options.id]
        ids = as_category(column)
        table.flag(ids.isna().to_numpy(), options.id, "is empty", "Give the patient's id on every row.")
        if column.dtype.kind == "f":
            rounded = column.abs() > 2**53
        else:
            texts = ids.cat.categories.tolist()
            with_a_plus = [text for text in texts if "+" in text] if "+" in "".join(texts) else []
            rounded = ids.isin([text for text in with_a_plus if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text)])
        remedy = "Export the ids again as text, or patients will be merged."
        table.flag(rounded.to_numpy(), options.id, "has long ids that were rounded", remedy)
        if options.visit is None:
            remedy = f"Name the column of each visit's date or day as {called('visit')}, or keep one row a patient."
            repeats = (ids.duplicated() & ids.notna()).to_numpy()
            if repeats.sum() * 2 > ids.nunique():  # a table of visits, and not a slip
                raise DataError(f"Column {options.id!r} repeats a patient: row {column.index[repeats][0]}. {remedy}")
            table.flag(repeats, options.id, "repeats a patient", remedy)
    ids = pd.Series(without_unused(ids.array))
    if not ids.cat.categories.is_monotonic_increasing:
        ids = _with_sorted_levels(ids)
    if twins := _twins(ids.cat.categories.tolist()):
        table.notes.append(f"Ids that differ only in case or leading zeros are separate patients: {listed(twins, 4)}.")
    return ids


def _with_sorted_levels(ids: pd.Series) -> pd.Series:
    """As `reorder_categories`, which looks up every id several times."""
    names = ids.cat.categories.tolist()
    order = np.array(sorted(range(len(names)), key=names.__getitem__))
    places = np.append(order.argsort(), -1)  # a gap's code, -1, picks the last
    return pd.Series(pd.Categorical.from_codes(places[ids.cat.codes], ids.cat.categories[order], validate=False))


def _twins(names: list[str]) -> list[str]:
    """Those that differ from another only in case or leading zeros."""
    lines = "\n".join(["", *names])
    if is_in_one_case(lines) and ("\n0" not in lines or len(set(map(len, names))) == 1):
        return []
    plain = pd.Index([name.casefold().lstrip("0") for name in names], dtype=object)
    return list(compress(names, plain.duplicated(keep=False)))
