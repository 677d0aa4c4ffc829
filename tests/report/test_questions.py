import pytest

import survpath as sp


@pytest.mark.parametrize(
    ("horizon", "asked", "times"),
    [
        (365, None, (365, 1095, 1826)),
        (180, None, (180, 365, 1095, 1826)),
        (1825, None, (365, 1095, 1825)),
        (180, [730], (730,)),
    ],
)
def test_a_comparison_reads_survival_at_the_maps_horizon(simulated, horizon, asked, times):
    model = sp.SurvivalPath(horizon=horizon).fit(simulated)
    assert sp.CompareQuestion(groups=["1A", "1B"], times=asked).answer(model).times == times


def test_the_timeline_words_a_count_like_its_flags(hcc):
    answer = sp.PatientGuide(hcc).answer(sp.cohort_patient(hcc, hcc.visits["id"][0], visits=1))
    assert ["New lesion", "No"] in sp.patient_exhibits(answer)["timeline"]().content.to_numpy().tolist()
