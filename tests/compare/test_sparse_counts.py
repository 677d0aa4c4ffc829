import pandas as pd

import survpath as sp


def test_a_count_that_is_mostly_zero_shows_who_has_any():
    table = pd.DataFrame({"days": range(1, 41), "dead": 1, "nodules": [0] * 36 + [1, 1, 2, 4]})
    model = sp.SurvivalPath(horizon=20).fit(sp.load(table, time="days", event="dead", variables=["nodules"]))
    row = sp.compare(sp.groups_of(model, ["root"])).baseline.table.iloc[1]
    assert row.tolist() == ["nodules: any", "4 (10%)"]
