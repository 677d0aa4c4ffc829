import json

import pandas as pd
import pytest

import survpath as sp
from survpath.folders import bundle_folder


def test_test_sets_and_a_further_file_are_scored(survpath, tmp_path):
    table = pd.read_csv(bundle_folder() / "data" / "colon.csv").query("etype == 2")[["id", "time", "status", "nodes"]]
    table.iloc[:600].to_csv(tmp_path / "ours.csv", index=False)
    table.iloc[600:].rename(columns={"nodes": "positive"}).to_csv(tmp_path / "theirs.csv", index=False)
    reading = {"id": "id", "time": "time", "event": "status", "unit": "days"}
    options = [word for name, value in reading.items() for word in (f"--{name}", value)]
    ran = survpath(
        *("validate", tmp_path / "ours.csv", *options, "--slices", 1, "--folds", 2, "--repeats", 1, "--json"),
        *("--test-share", "30%", "--test-on", tmp_path / "theirs.csv", "--match", "nodes=positive"),
    )
    [result] = json.loads(ran.out)["results"]
    sets = sp.divide(sp.load(tmp_path / "ours.csv", **reading), shares=0.3)
    expected = sp.validate_external(sp.SurvivalPath(slices=1).fit(sets.derivation), sets.tests["Test set"])
    assert list(result["sets"]) == ["Derivation set", "Test set", "theirs"]
    assert result["sets"]["theirs"]["sizes"][0]["patients"] == 329
    scores = pd.DataFrame(result["sets"]["Test set"]["scores"]).query("model == 'path' and metric == 'harrell'")
    assert scores["value"].iloc[0] == pytest.approx(expected.score().value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--test-share", "0.3"], "takes a percentage"),
        (["--test-by", "sex"], "needs --test-levels"),
        (["--test-share", "30", "--test-from", "2017-01-01"], "only one of"),
        (["--match", "age=years"], "need --test-on"),
    ],
)
def test_a_mistake_is_named(survpath, options, words):
    ran = survpath("validate", "colon", *options)
    assert ran.status == 2 and words in ran.err
