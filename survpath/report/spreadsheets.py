"""Tables as files that a spreadsheet opens without running anything."""

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would start a formula gets a leading apostrophe."""
    safe = table.set_axis([_inert(name) for name in table.columns], axis=1)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype) and not pd.api.types.is_datetime64_any_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].map(_inert))
    return str(safe.to_csv(index=False, float_format="%.15g")).encode("utf-8-sig")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
