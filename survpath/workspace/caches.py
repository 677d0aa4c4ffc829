"""Caches of things that keep a cohort in memory. Memory grows with the cohort, so they are measured in visits."""

import gc
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache

from survpath.cohort.cohort import Cohort

CACHED_VISITS = 3_000_000
_WORTH_COLLECTING = 1_000_000  # visits


class _Collecting(LRUCache[Any, Any]):
    """A map's nodes refer to each other, so only Python's collector frees them, and it takes no note of their size."""

    def __setitem__(self, key: Any, value: Any) -> None:
        before = len(self)
        super().__setitem__(key, value)
        if len(self) <= before and self.getsizeof(value) >= _WORTH_COLLECTING:
            gc.collect()


def by_visits(most: int, cohort_of: Callable[[Any], Cohort]) -> LRUCache[Any, Any]:
    """Holds `most` entries of small cohorts, and down to two of large ones, so that the steps of one evict no other."""
    room = CACHED_VISITS

    def size_of(entry: Any) -> int:
        at_least, at_most = room // most, room // 2
        return min(max(len(cohort_of(entry).visits), at_least), at_most)

    return _Collecting(room, size_of)
