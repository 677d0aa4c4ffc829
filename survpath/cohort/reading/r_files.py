"""R's RData and RDS files."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from survpath.cohort.reading.table import Table, from_stored_frame
from survpath.errors import DataError

_SECONDS_PER = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}


def read_r(data: bytes, encoding: str | None) -> dict[str, Table]:
    """Each data frame is a sheet."""
    frames = r_frames(data, encoding)
    if not frames:
        raise DataError("The R file holds no data frame with rows. Save one with save() or saveRDS().")
    return {name: from_stored_frame(frame) for name, frame in frames.items()}


def r_frames(data: bytes, encoding: str | None = None) -> dict[str, pd.DataFrame]:
    import rdata

    classes = {
        "data.frame": _frame,
        "Date": _dates,
        "POSIXct": _moments,
        "difftime": _durations,
        "integer64": _long,
        "haven_labelled": _worded,
        "haven_labelled_spss": _without_missing,
    }
    content = rdata.conversion.convert(
        rdata.parser.parse_data(data),
        {**rdata.conversion.DEFAULT_CLASS_MAP, **classes},
        default_encoding=encoding or "utf-8",
        force_default_encoding=encoding is not None,
    )
    named = content if isinstance(content, Mapping) else {"": content}
    frames = {str(name): item for name, item in named.items() if isinstance(item, pd.DataFrame) and not item.empty}
    return {name: frame.rename(columns=str).reset_index(drop=True) for name, frame in frames.items()}


def _frame(columns: Any, attributes: Mapping[str, Any]) -> Any:
    """rdata fails on a column that is a table itself, as `Surv()` and `scale()` make. Each part becomes a column."""
    from rdata.conversion import DEFAULT_CLASS_MAP

    flat = {}
    for name, column in columns.items() if isinstance(columns, Mapping) else ():
        if getattr(column, "ndim", 1) == 1:
            flat[name] = column
        elif column.ndim == 2:
            parts = column.to_pandas() if hasattr(column, "coords") else pd.DataFrame(column)
            for title, part in parts.items():
                flat[f"{name}.{title}" if parts.shape[1] > 1 else name] = part.array
    return DEFAULT_CLASS_MAP["data.frame"](flat or columns, attributes)


def _floats(values: Any) -> Any:
    """An infinite date, which is R's earliest or latest of no dates, is a gap."""
    floats = np.ma.filled(np.ma.asarray(values).astype(np.float64), np.nan)
    return np.where(np.isfinite(floats), floats, np.nan)


def _dates(days: Any, attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(_floats(days), unit="D", errors="coerce")


def _moments(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    moments = pd.to_datetime(_floats(seconds), unit="s", errors="coerce", utc=True)
    with suppress(KeyError, ValueError):  # R takes any name for a zone, and an unknown one for UTC
        moments = moments.tz_convert(str(attributes.get("tzone", [""])[0]) or "UTC")
    return moments.tz_localize(None)


def _durations(values: Any, attributes: Mapping[str, Any]) -> Any:
    return pd.to_timedelta(_floats(values) * _SECONDS_PER[attributes["units"][0]], unit="s")


def _long(values: Any, attributes: Mapping[str, Any]) -> Any:
    """bit64 keeps each integer in the bits of a double."""
    integers = np.asarray(values, dtype=np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def _worded(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that haven took from SPSS or Stata: its labels, if every code has one."""
    column, labels = pd.Series(codes), attributes.get("labels")
    words = {} if labels is None else {code: str(word) for word, code in labels.to_series().items()}
    return (column.map(words) if column.dropna().isin(words).all() else column).array


def _without_missing(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """With `user_na = TRUE`, haven keeps the codes that SPSS declares as missing."""
    column = pd.Series(codes)
    missing = column.isin(list(attributes.get("na_values", ())))
    if "na_range" in attributes:
        missing |= column.between(*attributes["na_range"])
    return _worded(column.mask(missing), attributes)
