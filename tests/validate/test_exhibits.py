import html
import re

import pandas as pd

import survpath as sp
from survpath.report.export import export


def test_apparent_figures_stand_only_beside_held_out_ones(checked):
    exhibits, score = sp.validation_exhibits(checked), checked.find("path", "harrell", 0)
    row = exhibits["scores"]().content.iloc[0]
    assert row["Harrell's C"] == "{:.3f} ({:.3f}–{:.3f})".format(*score.held_out)
    assert row["Apparent C"] == f"{score.apparent:.3f}"
    drawn = export(exhibits["models"](), "svg").decode()
    assert all(words in drawn for words in (row["Harrell's C"], "Held out", "Apparent", "Simulated data"))


def test_no_table_shows_nan(checked):
    for metric in ("uno", "auc", "brier", "placed"):
        for build in sp.validation_exhibits(checked, metric, 2).values():
            if isinstance(table := build().content, pd.DataFrame):
                assert "nan" not in table.to_csv(na_rep="nan").lower()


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
