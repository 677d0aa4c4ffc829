import pandas as pd

import survpath as sp
from survpath.report.exhibits.patient_course import treatment_cells


def test_no_treatment_is_not_drawn_as_one():
    visits = {"id": ["a", "a", "b"], "day": [0, 90, 0], "left": [200, 110, 50], "died": 1, "x": [1, 2, 3]}
    table = pd.DataFrame(visits | {"therapy": ["None", "Ablation", "Resection"]})
    cohort = sp.load(table, id="id", visit="day", time="left", event="died", treatments=["therapy"], event_value=[1])
    (name,) = treatment_cells(cohort, sp.cohort_patient(cohort, "a"))
    assert "Ablation" in name
