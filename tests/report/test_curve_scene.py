import numpy as np
import pytest

import survpath as sp
from survpath.report.charts.curve_scene import curve_scene
from tests import generate


@pytest.mark.parametrize(("n", "lines"), [(300, 1), (6000, 2)])
def test_every_cell_under_the_curves_has_as_many_lines(n, lines):
    time, event, _ = generate.sample(1, n=n)
    cohort = generate.load(generate.one_visit_each(time, event, x=np.arange(n) % 10 == 0))
    model = sp.SurvivalPath(slices=1, horizon=100).fit(cohort)
    chart = sp.comparison_exhibits(sp.compare(sp.groups_of(model, [sp.LevelGroups(column="x")])), model)["curves"]()
    rows = [series["cells"] for series in curve_scene(chart.content, 300)["series"]]
    assert {len(cell.splitlines()) for row in rows for cell in row} == {lines}
    assert sorted(row[0].split()[0] for row in rows) == sorted([f"{n // 10:,}", f"{n - n // 10:,}"])
