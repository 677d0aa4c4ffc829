import pytest

import survpath as sp
from survpath.patient.entry import TypedVisit, as_table, find_ids, read_pasted, read_typed, typed_visits
from survpath.report.spreadsheets import to_csv


def test_a_patient_comes_back_the_same_from_the_form_and_from_a_file(pbc):
    patient = sp.cohort_patient(pbc, 2)
    visits = typed_visits(pbc, patient)
    assert "chol" not in visits[1].values  # a gap stays a gap
    for again in (read_typed(pbc, visits, 365), read_pasted(pbc, to_csv(as_table(pbc, visits)).decode(), 365)):
        assert again.day.tolist() == patient.day.tolist()
        assert typed_visits(pbc, again)[-1].values.keys() == visits[-1].values.keys()
        assert again.variables.drop(columns="age").equals(patient.variables.drop(columns="age"))
        assert again.variables["age"].tolist() == pytest.approx(patient.variables["age"].tolist())


def test_spreadsheet_cells_are_read_by_label_with_dates_and_gaps(simulated):
    pasted = "Date\tAFP\tVascular invasion\tWard\n2024-04-01\t\tyes\t3\n2024-01-02\t12.5\tno\t3\n"
    patient = read_pasted(simulated, pasted, 90)
    assert typed_visits(simulated, patient) == [
        TypedVisit(when="0", values={"Vascular.Invasion": "0", "AFP": "12.5"}),
        TypedVisit(when="90", values={"Vascular.Invasion": "1"}),
    ]
    assert "'Ward'" in patient.notes[0]


@pytest.mark.parametrize(
    ("pasted", "words"),
    [("55\t3\t80", "row of column names"), ("ID,AFP\na,1\nb,2", "several patients"), ("x,y\n1,2", "No column is one")],
)
def test_a_bad_paste_is_refused(simulated, pasted, words):
    with pytest.raises(sp.DataError, match=words):
        read_pasted(simulated, pasted, 90)


def test_a_visit_counts_once_it_has_a_value_and_faults_name_its_number(simulated):
    empty, first = TypedVisit(when="90"), TypedVisit(when="0", values={"AFP": "4"})
    assert read_typed(simulated, [empty], 90) is None
    assert read_typed(simulated, [first, empty], 90).day.tolist() == [0]
    with pytest.raises(sp.DataError, match=r"^Child-Pugh score has a value that cannot be read: visit 3 \('B'\)"):
        read_typed(simulated, [first, empty, TypedVisit(when="180", values={"Child_pugh_score": "B"})], 90)
    with pytest.raises(sp.DataError, match=r"^“Day or date” does not say when the visit was: visit 2\."):
        read_typed(simulated, [first, TypedVisit(values={"AFP": "5"})], 90)


def test_an_exact_id_is_found_first(pbc):
    assert find_ids(pbc, " 12 ", most=3) == (["12", "112", "120"], 14)
