import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.validate.shared_patients import overlap


def patients(ids, seed):
    rng, n = np.random.default_rng(seed), len(ids)
    table = pd.DataFrame({"id": ids, "size": rng.integers(10, 150, n), "sex": rng.choice(["Female", "Male"], n)})
    table = table.assign(spread=rng.integers(0, 2, n), died=rng.random(n) < 0.8)
    hazard = np.exp(table["size"] / 60 + (table["sex"] == "Male") + table["spread"])
    return table.assign(time=np.ceil(rng.exponential(8000 / hazard)))


def load(table, **labels):
    variables = [name for name in table if name not in ("id", "time", "died")]
    return sp.load(table, id="id", time="time", event="died", unit="days", variables=variables, labels=labels)


OWN, OTHER = patients(range(1, 401), 0), patients(range(1, 301), 1)
RENAMED = OTHER.assign(
    size=OTHER["size"] / 10, sex=OTHER["sex"].str[0], spread=OTHER["spread"].map({0: "no", 1: "YES"})
)
RENAMED = RENAMED.rename(columns={"size": "diameter", "sex": "gender", "spread": "SPREAD"})


@pytest.fixture(scope="module")
def model():
    return sp.RiskMap(slices=1).fit(load(OWN, size=sp.Label("Tumour size", "mm")))


def test_matched_columns_give_the_result_of_the_same_names_and_units(model):
    expected = sp.validate_external(model, load(OTHER)).table
    other = load(RENAMED, diameter=sp.Label("tumour size", "cm"))
    proposed = sp.match_columns(model.cohort, other)
    assert proposed == {
        "size": sp.Match(column="diameter"),
        "spread": sp.Match(column="SPREAD", levels={"no": "0", "YES": "1"}),
    }
    columns = proposed | {"sex": sp.Match(column="gender", levels={"F": "Female", "M": "Male"})}
    for each in (model, model.freeze()):
        result = sp.validate_external(each, other, columns=columns)
        assert result.table.equals(expected) and "Tumour size was multiplied by 10, to be in mm." in result.cautions


def test_units_and_levels_that_may_differ_are_never_passed_in_silence(model):
    columns = {"size": "diameter", "sex": "gender", "spread": None}
    with pytest.raises(sp.DataError, match="in mm for the model, and in inches"):
        sp.validate_external(model, load(RENAMED, diameter=sp.Label("Size", "inches")), columns=columns)
    cautions = " ".join(sp.validate_external(model, load(RENAMED), columns=columns).cautions)
    assert all(words in cautions for words in ("units are the same", "“F” and “M”", "spread was not recorded"))
    recoded = sp.validate_external(model, load(OTHER.assign(spread=OTHER["spread"] + 1)))
    assert any("code it alike" in caution for caution in recoded.cautions)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"weight": "diameter"}, "not among the columns"),
        ({"size": "girth"}, "no column 'girth'"),
        ({"size": "gender"}, "holds levels"),
        ({"sex": {"column": "gender", "levels": {"F": "Woman"}}}, "no level “Woman”"),
        ({"size": {"column": "diameter", "factor": 0}}, "cannot be read"),
    ],
)
def test_a_bad_match_is_named(model, columns, words):
    with pytest.raises(sp.DataError, match=words):
        sp.validate_external(model, load(RENAMED), columns=columns)


def test_patients_in_both_are_left_out_and_counted(model):
    new = patients(range(1001, 1201), 2)
    followed_longer = OWN.iloc[:80].assign(time=lambda rows: rows["time"] + 30 * ~rows["died"])
    result = sp.validate_external(model, load(pd.concat([followed_longer, new])))
    assert result.table.equals(sp.validate_external(model, load(new)).table)
    assert "Left out of the test: 80 patients" in result.design


@pytest.mark.parametrize("seed", range(1, 6))
def test_unrelated_cohorts_that_both_count_from_1_lose_nobody(model, seed):
    for ids in (range(1, 301), range(390, 600), [f"Patient {n:04}" for n in range(300)]):
        own = load(OWN.assign(id=[f"Patient {n:04}" for n in range(400)])) if isinstance(ids, list) else model.cohort
        found = overlap(own, load(patients(ids, seed)))
        assert found.count == 0 < found.same_ids and "someone else" in found.sentence


def test_a_few_shared_patients_are_found_among_strangers_with_the_same_ids(small):
    own, other = (
        small.keep(np.isin(np.arange(500), rows), "Part") for rows in (np.arange(250), [*range(5), *range(255, 500)])
    )
    for cohort in (own, other):
        cohort.visits["id"] = [f"{number:03}" for number in cohort.patient]
    found = overlap(own, other)
    assert (found.same_ids, np.flatnonzero(found.shared).tolist()) == (250, [0, 1, 2, 3, 4])


def test_a_long_record_number_is_enough():
    numbers = np.random.default_rng(0).integers(10**9, 10**10, 700)
    assert overlap(load(OWN.assign(id=numbers[:400])), load(OTHER.assign(id=numbers[397:697]))).count == 3


def test_a_patient_whose_record_starts_at_a_later_visit_is_found(pbc):
    later = pbc.at_rows(pbc.day > 0)
    assert overlap(pbc, later).count == overlap(later, pbc).count == later.n_patients == 285
