"""Numbers such as 31.727409, as programs write them. Nearly each is new, so keeping them as text would be slow.

Only those that can be read in one way count. A short one, such as 1.234 or 101.10, may be a thousand or an id.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survpath.cohort.reading.table import GAPS
from survpath.stats.arrays import Floats

_LONG = r"^-?\d+\.\d{6,}$"
_JUDGED = 1_000  # cells
_FEWEST = 50


def are_long_decimals(texts: Any) -> bool:
    """Judged by a column's first cells, of which many may be gaps or zeros."""
    return bool(pc.match_substring_regex(texts[:_JUDGED], _LONG).true_count >= _FEWEST)


def as_decimals(texts: Any) -> Floats | None:
    """With NaN at a gap. None if any cell is something else, such as "<5"."""
    is_gap = pc.equal(texts, "")
    if pc.match_substring_regex(texts[:_JUDGED], r"[^\d.eE+-]").true_count == 0:
        with suppress(pa.ArrowInvalid):
            return _numbers(texts, is_gap)
    texts = pc.utf8_trim_whitespace(texts)
    with suppress(pa.ArrowInvalid):
        return _numbers(texts, pc.is_in(pc.ascii_lower(texts), pa.array(GAPS)))
    return None


def _numbers(texts: Any, is_gap: Any) -> Floats | None:
    filled = pc.if_else(is_gap, None, texts) if is_gap.true_count else texts
    numbers: Floats = pc.cast(filled, pa.float64()).to_numpy(zero_copy_only=False)
    return None if np.isinf(numbers).any() else numbers
