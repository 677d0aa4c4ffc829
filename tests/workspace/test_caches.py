"""What the caches keep in memory."""

import gc
import weakref

import pytest

from survpath.workspace import caches, studies
from survpath.workspace.studies import open_study


def test_a_study_that_is_still_in_use_is_not_read_a_second_time(key):
    in_use = open_study(key)
    studies._as_read.cache_clear()
    assert open_study(key).cohort is in_use.cohort


def test_a_study_that_no_cache_holds_is_freed(key):
    read = weakref.ref(open_study(key).as_read)
    for cache in (studies._as_read, studies._applied):
        cache.cache_clear()
    gc.collect()
    assert read() is None


@pytest.mark.parametrize(("room", "held"), [(3_000_000, 8), (6000, 3), (100, 2)])
def test_a_cache_holds_fewer_large_cohorts_but_always_two(pbc, monkeypatch, room, held):
    monkeypatch.setattr(caches, "CACHED_VISITS", room)
    cache = caches.by_visits(8, lambda cohort: cohort)
    cache.update(dict.fromkeys(range(20), pbc))
    assert len(cache) == held
