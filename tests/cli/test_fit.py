import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import survpath as sp
from tests.report.reading import says, sheet_rows

CLEAN = Path(__file__).parents[1] / "inputs" / "clean.csv"
ROLES = ["--id", "patient", "--visit", "date", "--time", "os_days", "--event", "dead"]


def test_prints_the_tree(survpath, hcc_path):
    result = survpath("fit", "hcc", "--published")
    assert result.status == 0
    assert (
        "├─ 1A Month 0: Largest lesion ≤ 70 mm · 1,284 patients · median 38.9 mo · 79% alive at 1 year (77–81)"
        in result.out
    )
    assert "Unguarded map" in result.out
    assert result.out.count("─ ") == 56


def test_json_is_strict_and_matches_the_library(survpath, simulated):
    options = ["--max-correlation", 0.4, "--no-adjust", "--window", 0.3, 0.6, "--gaps", "carry", "--cutoffs", "AFP=400"]
    result = json.loads(survpath("fit", "hcc-simulated", "--json", *options).out, parse_constant=pytest.fail)
    settings = {"max_correlation": 0.4, "adjust": False, "window": (0.3, 0.6), "gaps": "carry", "cutoffs": {"AFP": 400}}
    model = sp.SurvivalPath(**settings).fit(simulated)
    pd.testing.assert_frame_equal(pd.DataFrame(result["nodes"]), model.nodes)
    assert (result["cutoffs"], result["slice_sizes"]) == (model.cutoffs, model.slice_sizes)
    assert result["cautions"][0].startswith("Simulated")


def test_writes_the_annotated_visits_with_formulas_as_text(survpath, tmp_path):
    table = pd.read_csv(CLEAN, dtype=str, keep_default_na=False).rename(columns={"afp": "=afp"})
    table.replace({"treatment": {"None": "@none"}}).to_csv(tmp_path / "in.csv", index=False)
    options = ["--treatments", "treatment", "--variables", "size_mm,=afp", "-o", tmp_path / "out.csv"]
    assert survpath("fit", tmp_path / "in.csv", *ROLES, *options).status == 0
    written = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert len(written) == 283
    assert written.loc[0, ["id", "slice", "'=afp", "treatment"]].tolist() == ["001", 1, 133.32, "'@none"]
    assert written.query("slice == 1")["node"].notna().sum() == 60


def test_writes_a_workbook_and_the_map(survpath, tmp_path):
    files = ["-o", tmp_path / "out.xlsx", "--figure", tmp_path / "map.svg", "--by-survival"]
    assert survpath("fit", CLEAN, *ROLES, "--published", *files).status == 0
    header, first, *rest = sheet_rows((tmp_path / "out.xlsx").read_bytes())
    assert (first[0], first[header.index("slice")], len(rest)) == ("001", 1, 282)
    assert first[-1].startswith("Unguarded map")
    assert says((tmp_path / "map.svg").read_bytes(), "Alive at 1 year (%)")


def test_fits_a_personalised_map(survpath, hcc_path):
    start = ["--start", "Lesions>3", "--start", "Largest.Diameter.of.Hepatic.Lesions>70"]
    result = json.loads(survpath("fit", "hcc", "--slices", 15, "--json", *start).out)
    assert result["slice_sizes"] == [754, 458, 248, 163, 97, 61, 38, 20, 10, 6, 3]


def test_never_overwrites_its_input(survpath, tmp_path):
    path = shutil.copy(CLEAN, tmp_path / "visits.csv")
    assert survpath("fit", path, *ROLES, "-o", path).status == 2
    assert path.read_bytes() == CLEAN.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv", *ROLES], "missing.csv"),
        (["pbc", "--alpha", 3], "The setting alpha cannot be 3.0"),
        (["pbc", "--gaps", "skip"], "'stop', 'carry' or 'rejoin'"),
        (["pbc", "--cutoffs", "bili"], "NAME=VALUE"),
        (["pbc", "--cutoffs", "bili=high"], "--cutoffs bili: “high” cannot be read"),
        (["pbc", "--horizon", 99999], "time unit"),
        (["pbc", "-o", "out.pdf"], ".csv, .xlsx or .docx"),
        (["pbc", "--figure", "map.gif"], ".svg, .pdf, .png, .tiff, .eps or .pptx"),
        (["pbc", "--start", "bili>1000"], "Bilirubin"),
        (["pbc", "-o", "no/such/folder/out.csv"], "cannot be written"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(survpath, arguments, message):
    result = survpath("fit", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
