"""The Word manuscript, and the checklist that it shares with the page."""

import html
import io
import re
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

import numpy as np
import pytest
from PIL import Image

import survpath as sp
from survpath import formatting
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc
from survpath.report.document.cohort_methods import accrual
from survpath.report.document.completing import missing_steps, run_steps, usual_checks
from survpath.report.document.composing import composed
from survpath.report.document.html import to_html
from survpath.report.document.reports import contents_of
from survpath.report.document.word import to_word
from survpath.report.export import export, legend_text
from tests.report.reading import MARKER, SITE, SITES, Word, says

LABEL = r"(?:Figure|Table) S?\d+"
# As in the published checklist: each item's number, and its last letter if it has parts.
PUBLISHED_ITEMS = "1 2 3c 4 5b 6c 7 8c 9c 10 11 12g 13 14 15 16 17 18f 19 20c 21 22 23b 24 25 26 27c"


@pytest.fixture(scope="module")
def small_map():
    cohort = replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, 400)).load()
    return sp.SurvivalPath(slices=2).fit(cohort)


@pytest.fixture(scope="module")
def contents(small_map):
    checks = [sp.cross_validate(small_map, folds=2, repeats=1), sp.fork_stability(small_map, 20)]
    found = contents_of(small_map, [sp.CompareQuestion(groups=["1A", "1B"])], checks)
    run_steps(missing_steps(found, usual_checks(small_map)), None)
    return found


@pytest.fixture(scope="module")
def document(contents):
    return composed(contents)


@pytest.fixture(scope="module")
def paper(document):
    return Word(to_word(document))


def by_item(checklist):
    return checklist.content.to_text().set_index("Item")


def test_it_is_laid_out_as_a_manuscript(paper):
    assert paper.styled("Heading 1") == [
        "Methods", "Results", "Tables", "Figure legends", "Figures", "Supplementary figures", "Supplementary tables",
        "TRIPOD+AI checklist", "Data and reproduction",
    ]  # fmt: skip
    section = paper.document.sections[-1]
    assert "PAGE" in section.footer._element.xml and section.header.paragraphs[0].text.startswith("Simulated data")
    assert set(re.findall(r'<w:(?:pStyle|tblStyle) w:val="(\w+)"', paper.xml)) <= {
        style.style_id for style in paper.document.styles
    }


def test_the_text_cites_every_figure_and_table_in_the_order_of_their_numbers(paper, document):
    cited = list(dict.fromkeys(re.findall(LABEL, " ".join(paper.styled("Body Text")))))
    captions = [found[1] for each in paper.styled("Caption") if (found := re.match(rf"({LABEL})\. ", each))]
    assert sorted([*cited, document.checklist.label]) == sorted(captions)
    for series in ("Figure ", "Figure S", "Table ", "Table S"):
        numbers = [int(found[1]) for each in cited if (found := re.fullmatch(rf"{series}(\d+)", each))]
        assert numbers == list(range(1, len(numbers) + 1)) != []
    assert set(re.findall(r" REF (\w+) ", paper.xml)) <= set(
        re.findall(r'bookmarkStart [^>]*w:name="(\w+)"', paper.xml)
    )


def test_the_page_and_the_word_file_say_the_same(paper, document):
    page = html.unescape(re.sub(r"</?a\b[^>]*>", "", to_html(document)))
    assert [each for each in (*paper.styled("Body Text"), *paper.styled("Caution")) if each not in page] == []
    assert sorted(re.findall(rf"<b>({LABEL})\. ", page)) == sorted(
        re.findall(rf"^({LABEL})\. ", "\n".join(paper.styled("Caption")), re.M)
    )


def test_tables_hold_their_exhibits_cells(paper, small_map):
    baseline = sp.cohort_exhibits(small_map)["cohort-baseline"]().content
    assert paper.tables[0][1:] == [[cell.strip() for cell in row] for row in baseline.text_rows()]


def test_pictures_are_fit_to_print_and_their_legends_are_text(paper, document):
    shapes = list(paper.document.inline_shapes)
    assert len(shapes) == len(document.figures)
    for shape in shapes:
        link = shape._inline.graphic.graphicData.pic.blipFill.blip.embed
        pixels = Image.open(io.BytesIO(paper.document.part.related_parts[link].blob)).width
        assert pixels / shape.width.inches > 299.5 and shape.width.mm < 183.1 and shape._inline.docPr.get("descr")
    curves = next(item for item in document.figures if item.key == "curves")
    drawn = export(curves.exhibit, "svg", curves.drawn_with)
    assert says(drawn, "Simulated data") and not says(drawn, "Kaplan-Meier")
    assert "Kaplan-Meier" in legend_text(curves.exhibit) and legend_text(curves.exhibit) in paper.styled("Legend")


def test_labels_stay_text_and_nobody_is_named(awkward, awkward_table):
    model = sp.SurvivalPath(slices=1).fit(replace(awkward.cohort, name="<i>Ward\x00\x1b</w:t>"))
    paper = Word(sp.word_report(model, [sp.CompareQuestion(groups=[sp.LevelGroups(column=SITE)])]))
    assert all(words in paper.words for words in [*SITES, MARKER, "<i>Ward  </w:t>"])
    assert not any(patient in paper.xml for patient in awkward_table["id"])
    about = paper.document.core_properties
    assert (about.author, about.last_modified_by, "python-docx" in paper.xml) == ("", "", False)
    assert not [name for name in paper.parts if "thumbnail" in name] and "External" not in paper.xml


def test_the_checklist_has_the_published_numbers(document):
    expected = []
    for number, last in re.findall(r"(\d+)(\w?)", PUBLISHED_ITEMS):
        expected += [number + letter for letter in "abcdefg" if letter <= last] or [number]
    assert list(by_item(document.checklist.exhibit).index) == expected and len(expected) == 52


def test_the_checklist_points_to_what_the_report_holds(document):
    rows = by_item(document.checklist.exhibit)
    keys = {item.label: item.key for part in document.results for item in part.items}
    assert {keys[label] for label in re.findall(LABEL, rows.Where["22"])} == {"map", "nodes"}
    assert "scores" in {keys[label] for label in re.findall(LABEL, rows.Where["23a"])}
    assert set(re.findall(LABEL, " ".join(rows.Where))) <= set(keys)
    assert list(rows.Status[["12a", "17", "20c"]]) == ["Met", "Authors only", "Not met"]
    assert ((rows.Status == "Met") == (rows["Still to do"] == "")).all()


def test_the_checklist_claims_nothing_that_was_not_run(small_map, pbc):
    rows = by_item(sp.tripod_checklist(small_map, checks=[sp.fork_stability(small_map, 20)]))
    for item in ("12a", "12e", "23a"):
        assert (rows.Status[item], rows.Where[item]) == ("Not met", "")
        assert "sp.cross_validate" in rows["Still to do"][item]
    undated = by_item(sp.tripod_checklist(sp.RiskMap(slices=1).fit(pbc)))
    assert (rows.Status["5b"], undated.Status["5b"]) == ("Partly met", "Not met")
    assert "fork" not in " ".join(undated["Still to do"])


def test_finished_checks_are_not_run_again_and_one_that_fails_costs_no_other(contents, small_map):
    assert missing_steps(contents, usual_checks(small_map)) == []

    def refused(progress):
        raise sp.DataError("Too few.")

    fresh, shares = contents_of(small_map, []), []
    checks = {"cross": refused, "stability": partial(sp.fork_stability, small_map, 20)}
    run_steps(missing_steps(fresh, checks), lambda done, total: shares.append(done / total))
    assert fresh.left_out == ["Cross-validation. Too few."] and len(fresh.checks) == 1
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_divided_study_opens_on_its_sets_and_is_cross_validated_once(small_map):
    everyone = small_map.cohort
    model = sp.SurvivalPath(slices=1).fit(sp.divide(everyone, shares=0.4).derivation)
    contents = contents_of(model, [])
    checks = usual_checks(model)
    assert list(checks) == ["sets", "cross", "stability", "sensitivity"]
    run_steps(missing_steps(contents, {"sets": partial(checks["sets"], folds=2, repeats=1), "cross": None}), None)
    sets, cross = contents.checks
    assert cross is sets.scores["Derivation set"]

    document = composed(contents)
    assert next(document.items("Table", supplementary=False)).key == "sets-baseline"
    assert accrual(everyone) in document.methods["Patients, outcome and predictors"][0]
    rows = by_item(document.checklist.exhibit)
    assert "Table 1" in rows.Where["20c"]
    # Random sets are no centres, and only the derivation set's follow-up is told.
    assert list(rows.Status[["20a", "20c", "23b", "26"]]) == ["Partly met", "Met", "Not met", "Authors only"]


ADVICE = r"\b(?:Do not|Choose|See|consider|guide|coin|gaps filled)\b"


def test_the_results_give_figures_and_the_advice_stands_apart(paper, contents, small_map):
    cross, text = contents.checks[0], " ".join(paper.styled("Body Text"))
    assert re.findall(ADVICE, text) == []
    assert f"{formatting.score_interval(cross.score())} for “Survival path”" in text
    returned = small_map.cohort.visits.query("45 <= day <= 135")["id"].nunique()
    assert f"The map followed 400 patients from the first visit, and its last slice (month 3) held {returned}." in text
    assert {cross.finding, " ".join(small_map.notes)} <= set(paper.styled("Caution"))
    styles = [each.style.name for each in paper.document.paragraphs]
    assert {before for before, style in pairwise(styles) if style == "Caution"} == {"Caution Heading", "Caution"}


def test_a_wrong_map_is_reported_as_wrong_without_the_advice(small_map):
    others = replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, 600, seed=1)).load()
    longer = replace(others, visits=others.visits.assign(time=4 * others.time))
    external = sp.validate_external(small_map, longer)
    sets = sp.validate_sets(small_map, others={"Lyon": longer}, folds=2, repeats=1)
    document = composed(contents_of(small_map, [], [external, sets], cox=False))
    for check, part, where in zip((external, sets), document.results[-2:], ("", " in Lyon"), strict=True):
        text = "".join(piece for piece in chain(*part.paragraphs) if isinstance(piece, str))
        miss = re.search(r"up to \d+ points too low", check.finding)[0]
        assert check.finding.startswith("Do not quote") and part.advice == check.finding
        assert f"Predicted survival was {miss}{where}," in text and re.findall(ADVICE, text) == []
    assert external.finding in html.unescape(to_html(document))


def test_why_a_model_is_missing_is_told_to_the_authors(pbc):
    few = pbc.keep(np.arange(pbc.n_patients) < 24, "Few")
    document = composed(contents_of(sp.SurvivalPath(slices=1).fit(few), []))
    part = document.results[-1]
    assert part.advice.endswith("Choose fewer variables.") and part.advice not in chain(*part.paragraphs)


def test_the_maps_last_slice_is_the_last_that_has_a_node(pbc):
    model = sp.SurvivalPath(365, 12, 1826).fit(pbc)
    last = max(node.slice for node in model.tree)
    assert last < len(model.slice_sizes)
    assert f"its last slice (month {12 * (last - 1)}) held {model.slice_sizes[last - 1]}." in sp.html_report(model)
