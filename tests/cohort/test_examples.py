import numpy as np
import pytest

import survpath as sp
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc


def size(cohort):
    return cohort.n_patients, len(cohort.visits), cohort.n_events


def test_hcc_loads_as_it_is(hcc):
    assert size(hcc) == (2360, 11684, 1346)
    assert (hcc.time == 0).sum() == 149
    ends = (hcc.visits["day"] + hcc.visits["time"]).groupby(hcc.patient)
    assert (ends.max() - ends.min()).max() == pytest.approx(0.84, abs=0.01)
    assert hcc.visits["id"].str.fullmatch(r"\d{10}").all()
    assert hcc.extras["Date"].dt.year.agg(["min", "max"]).tolist() == [2007, 2020]
    assert any("repeated in 12 rows" in note for note in hcc.notes)
    assert any("121000" in note for note in hcc.notes)
    assert not hcc.simulated


def test_pbc(pbc):
    assert size(pbc) == (312, 1945, 140)
    first = pbc.first_row[:-1]
    assert pbc.visits["cause"][first].value_counts().to_dict() == {"censored": 143, "death": 140, "transplant": 29}
    assert pbc.visits.iloc[1].tolist() == ["1", 192, 208, True, "death"]
    assert pbc.variables["chol"].isna().sum() == 821
    arms = pbc.treatments["trt"][first].map(pbc.label("trt").values)
    assert arms.value_counts().to_dict() == {"D-penicillamine": 158, "Placebo": 154}


def test_colon():
    colon = sp.load("colon")
    assert size(colon) == (929, 929, 452)
    assert colon.time[0] == 1521
    assert colon.treatments["rx"].value_counts()["Observation"] == 315


@pytest.mark.parametrize("name", ["hcc-simulated", "pbc", "colon"])
def test_every_column_has_a_short_label(name):
    cohort = sp.load(name)
    assert cohort.name == EXAMPLES[name].title
    for column, values in (*cohort.variables.items(), *cohort.treatments.items()):
        label = cohort.labels[column]
        assert len(label.text) <= 22
        assert not label.values or set(values.dropna()) <= set(label.values)


def test_an_example_can_be_narrowed_but_not_read_differently():
    cohort = sp.load("pbc", variables=["bili", "trt"], labels={"bili": "Jaundice"})
    assert (list(cohort.variables), list(cohort.treatments)) == (["bili", "trt"], [])
    assert "albumin" in cohort.extras
    assert cohort.label("bili").text == "Jaundice"
    with pytest.raises(sp.DataError, match="leave out time, unit"):
        sp.load("pbc", time="day", unit="months")


def test_the_simulation_is_shaped_like_the_real_cohort(simulated):
    assert simulated.simulated
    assert simulated.n_patients == 2360
    assert len(simulated.visits) / 2360 == pytest.approx(4.95, abs=0.25)
    assert simulated.n_events / 2360 == pytest.approx(0.57, abs=0.03)
    present = set(simulated.patient)
    for number, real in enumerate([1586, 976, 627, 421, 284, 181, 119], start=1):
        present &= set(simulated.patient[np.abs(simulated.day - 90 * number) <= 45])
        assert len(present) == pytest.approx(real, rel=0.15)


def test_in_the_simulation_sicker_patients_die_more_and_are_resected_less(simulated):
    first = simulated.first_row[:-1]
    large = simulated.variables["Largest.Diameter.of.Hepatic.Lesions"].to_numpy()[first] > 70
    died, resected = simulated.event[first], simulated.treatments["Resection"].to_numpy()[first]
    assert died[large].mean() > died[~large].mean() + 0.1
    assert resected[large].mean() < resected[~large].mean() - 0.05


def test_the_simulation_follows_its_seed():
    assert simulate_hcc(50, seed=3).equals(simulate_hcc(50, seed=3))
    assert not simulate_hcc(50, seed=3).equals(simulate_hcc(50, seed=4))
    assert simulate_hcc(1)["ID"].nunique() == 1
