"""The real HCC cohort against R survival 3.5-3 and the paper. 1A is the paper's node 24, and 1B its node 36."""

import numpy as np
import pytest

import survpath as sp


def figures(ratio):
    return [ratio.value, ratio.lower, ratio.upper]


def test_large_lesions_against_small(published, rendered):
    found = sp.compare(sp.groups_of(published, ["1B", "1A"]), restricted_to=1095)
    assert found.groups[0].name == "1B · Largest lesion > 70 mm"
    assert found.overall.chi2 == pytest.approx(177.8915, abs=5e-5)
    assert figures(found.ratios.of_group(0)) == pytest.approx([2.052066, 1.842302, 2.285714], abs=5e-7)
    assert [each.restricted_mean.value for each in found.summaries] == pytest.approx([564.034, 800.9374], abs=5e-4)
    assert "< 0.001 (selected)" in rendered(found)


def test_resection_in_node_24(published, rendered):
    found = sp.treatment_association(published, "1A", "Resection")
    assert [len(arm) for arm in found.arms] == [328, 956]
    assert found.crude.overall.chi2 == pytest.approx(34.12827, abs=5e-6)
    assert figures(found.crude_ratio) == pytest.approx([0.5666494, 0.4671522, 0.6873381], abs=5e-8)
    assert {other.label: other.at_visit[1] for other in found.other_treatments}["Embolization"] == 733
    assert "733 of the 956 patients" in rendered(found)


def test_transitions_from_node_24(published):
    found = sp.treatment_association(published, "1A", "Embolization").transitions
    assert found.counts.tolist() == [[477, 112, 22, 11, 155], [236, 56, 19, 20, 176]]
    shares = np.array(found.shares)[:, :, 0]
    papers = np.column_stack([shares[:, :2], shares[:, 2:].sum(axis=1)])
    assert papers.ravel() == pytest.approx([0.6138996, 0.1441441, 0.2419562, 0.4654832, 0.1104536, 0.4240631], abs=5e-8)


@pytest.mark.parametrize("slices", [2, 15])
def test_personalised_map(hcc, published, slices):
    start = [
        sp.Condition("Amount.of.Hepatic.Lesions", ">", 3),
        sp.Condition("Largest.Diameter.of.Hepatic.Lesions", ">", 70),
    ]
    personal = sp.SurvivalPath(slices=slices, **sp.PUBLISHED).fit(hcc, start=start)
    assert personal.slice_sizes == [754, 458, 248, 163, 97, 61, 38, 20, 10, 6, 3][:slices]
    assert personal.cutoffs == published.cutoffs
    assert personal.phrases.moment(1) == "the first visit with lesions > 3 and largest lesion > 70 mm"
