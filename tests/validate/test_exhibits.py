import html
import re

import pytest

import survpath as sp
from survpath.cohort.endpoint import Endpoint
from survpath.report.export import export
from survpath.tables import Table


def test_apparent_figures_stand_only_beside_held_out_ones(checked):
    exhibits, score = sp.validation_exhibits(checked), checked.find("path", "harrell", 0)
    row = exhibits["scores"]().content.to_text().iloc[0]
    assert row["Harrell's C"] == "{:.3f} ({:.3f}–{:.3f})".format(*score.held_out)
    assert row["Apparent C"] == f"{score.apparent:.3f}"
    drawn = export(exhibits["models"](), "svg").decode()
    assert all(words in drawn for words in (row["Harrell's C"], "Held out", "Apparent", "Simulated data"))


def test_no_table_shows_nan(checked):
    for metric in ("uno", "auc", "brier", "placed"):
        contents = [build().content for build in sp.validation_exhibits(checked, metric, 2).values()]
        texts = [content.to_text().to_csv(na_rep="nan") for content in contents if isinstance(content, Table)]
        assert len(texts) >= 4 and "nan" not in "".join(texts).lower()


def test_the_tables_keep_their_numbers(checked):
    exhibits = sp.validation_exhibits(checked)
    scores = exhibits["scores"]().content.to_numbers()
    assert tuple(scores.loc[0, ["harrell", "harrell_lower", "harrell_upper"]]) == checked.score()
    assert scores.loc[1, "lead"] == checked.leads["tiers"].value
    by_slice = exhibits["slice-scores"]().content.to_numbers()
    assert by_slice["cox"].tolist() == [checked.score("cox", slice=number).value for number in (1, 2, 3)]
    groups = exhibits["calibration-table"]().content.to_numbers()
    assert groups["miss"].tolist() == pytest.approx((groups["observed"] - groups["predicted"]).tolist())


def test_the_tables_of_stability_keep_their_numbers(small_map):
    stability = sp.fork_stability(small_map, 20)
    exhibits = sp.stability_exhibits(stability)
    assert exhibits["fork-table"]().content.to_numbers()["same"].tolist() == [fork.same for fork in stability.forks]
    cutoffs = exhibits["cutoffs"]().content.to_numbers()[["cutoff", "refits_lower", "refits_upper"]]
    assert cutoffs.to_numpy().tolist() == [list(each.cutoff) for each in stability.cutoffs.values()]
    assert str(stability) == repr(stability) == f"<Stability: {stability.finding}>"


def test_a_validation_prints_its_finding(checked):
    assert str(checked) == repr(checked) == f"<Validation: {checked.finding}>"


def test_an_exported_map_dashes_its_fragile_forks(small_map):
    stability = sp.fork_stability(small_map, 20)
    fragile = [fork for fork in stability.forks if fork.grade == "fragile"]
    drawn = export(sp.map_exhibits(small_map, stability=stability)["map"](), "svg").decode()
    assert drawn.count("stroke-dasharray") == 2 * len(fragile) > 0
    assert "Dashed forks are fragile" in drawn


def test_the_report_has_the_sections_and_its_python_repeats_them(small, small_map, checked, capsys):
    checks = [checked, sp.validate_later(small_map), sp.fork_stability(small_map, 20)]
    page = html.unescape(sp.html_report(small_map, checks=checks, source="given"))
    assert all(check.finding in page for check in checks)
    exec(re.search(r"<pre><code>(.*)</code>", page, re.S)[1], names := {"given": small})
    assert [names[name].model_dump_json() for name in ("cross", "later", "stability")] == [
        c.model_dump_json() for c in checks
    ]


def test_the_checks_of_similar_patients_and_length_of_survival_reach_the_report(small, small_map):
    search = sp.SimilarPatients(slices=2, horizon=180).fit(small)
    checks = [
        sp.rank_measures(search, k=20, folds=2, repeats=3, methods=["heom"], workers=1),
        sp.check_calibration(small, 180, seed=4, representation=sp.Representation(diffs=0), workers=1),
        sp.regressor_study(small, "last", representations=[sp.Representation(samples=2)], workers=1),
    ]
    page = html.unescape(sp.html_report(small_map, checks=checks, source="given"))
    expected = ["<h2>Check of similar patients", "2 folds with 3 repeats", "Brier score at 6 months", "the last visit"]
    assert [words for words in expected if words not in page] == []
    exec(re.search(r"<pre><code>(.*)</code>", page, re.S)[1], names := {"given": small})
    again = [names[name].model_dump_json() for name in ("measures", "ranges", "regressors_last")]
    assert again == [check.model_dump_json() for check in checks]


def test_a_refit_on_earlier_years_is_not_called_this_map(small_map):
    result = sp.validate_later(small_map)
    exhibits = sp.validation_exhibits(result)
    words = [result.finding, result.calibration_finding(), exhibits["scores"]().content.to_text().to_csv()]
    words += [export(exhibits[key](), "svg").decode() for key in ("models", "calibration")]
    assert all("earlier years" in each and "this map" not in each.lower() for each in words)


def test_a_cause_specific_figure_is_never_called_alive():
    cohort = sp.load("pbc")
    result = sp.cross_validate(sp.SurvivalPath(365, 2, 1826).fit(cohort), 2, 1)
    exhibits = [build() for build in sp.validation_exhibits(result, "brier").values()]
    words = [result.finding, result.calibration_finding(), *(f"{each.title} {each.caption}" for each in exhibits)]
    assert not re.search(r"alive|(?<!cause-specific )survival(?! path)", " ".join(words).lower())
    assert all(cohort.endpoint.definition in each.cautions for each in exhibits)


def test_a_count_of_one_cause_is_headed_by_that_cause(checked):
    competing = checked.model_copy(update={"endpoint": Endpoint("Liver death", ("Other death",))})
    assert sp.validation_exhibits(competing)["slice-scores"]().content.headings[2] == "Liver death"
    assert sp.validation_exhibits(checked)["slice-scores"]().content.headings[2] == "Deaths"
