"""A large cohort keeps no score for every visit, and its maps share their slices."""

import numpy as np

import survpath as sp
from survpath.concepts import interactions
from survpath.prognosis import fitting


def test_some_visits_are_scored_alone_as_among_all(pbc, monkeypatch):
    model, rows = sp.LengthOfSurvival().fit(pbc), np.array([700, 3, 4, 1944, 0])
    among_all = model.scores_at(rows).parts
    monkeypatch.setattr(fitting, "_MOST_KEPT_SCORES", 0)
    assert among_all.any()
    np.testing.assert_allclose(model.scores_at(rows).parts, among_all, atol=1e-12)


def test_maps_that_slice_alike_share_their_slices(pbc):
    first, second, other = (sp.SurvivalPath(**each).fit(pbc) for each in ({}, {"alpha": 0.01}, {"period": 365}))
    assert first.slices is second.slices is not other.slices


def test_profiles_do_not_depend_on_how_many_patients_are_summed_at_once(pbc, monkeypatch):
    def survival():
        profiles = sp.Profiles(sp.SurvivalPath(period=365, horizon=1826).fit(pbc))
        return profiles.profile(profiles.findings[:1]).survival

    whole = survival()
    monkeypatch.setattr(interactions, "_PATIENTS_AT_ONCE", 50)
    np.testing.assert_allclose(survival(), whole, rtol=1e-6)
