from collections import Counter

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from survpath.cohort.checking.ids import read_ids
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.table import from_frame

IDS = st.sampled_from(["01A", "01a", "0aA", "1ßS"]).flatmap(
    lambda letters: st.lists(st.text(letters, min_size=1, max_size=3), min_size=1, max_size=8)
)


@given(IDS)
def test_ids_keep_their_rows_in_sorted_levels_and_twins_are_noted(written):
    table = from_frame(pd.DataFrame({"id": written}))
    ids = read_ids(table, Options(id="id", visit="day"))
    assert ids.tolist() == written
    assert ids.cat.categories.tolist() == sorted(set(written))
    plain = Counter(text.casefold().lstrip("0") for text in set(written))
    assert bool(table.notes) == (max(plain.values()) > 1)
