"""The paper of a study with test sets, and its figures in every format."""

import io
import re
from dataclasses import replace
from functools import partial
from itertools import chain

import pytest
from PIL import Image
from pptx import Presentation

import survpath as sp
from survpath import formatting
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc
from survpath.report.document.composing import composed
from survpath.report.document.html import to_html
from survpath.report.document.reports import contents_of
from survpath.report.exhibits.sets import sets_exhibits
from survpath.report.export import FigureOptions, export
from survpath.report.figures import draw_within
from tests.report.reading import Word, says, slide_words

AWKWARD = "<b>肝癌</b>\x0b) showpage"
STAGING = "Child_pugh_score"


@pytest.fixture(scope="module")
def tested():
    def cohort(n, seed):
        return replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, n, seed=seed)).load()

    own = cohort(500, 0)
    own = replace(own, labels={**own.labels, STAGING: sp.Label(AWKWARD)})
    model = sp.SurvivalPath(slices=2).fit(sp.divide(own, shares=0.4).derivation)
    others = {"Lyon": sp.restrict(cohort(300, 1), [sp.Condition("Age", ">", 45)])}
    return sp.validate_sets(model, staging=STAGING, others=others, folds=2, repeats=1)


@pytest.fixture(scope="module")
def document(tested):
    return composed(contents_of(tested.model, [sp.CoxQuestion()], [tested]))


def test_an_exhibit_of_the_derivation_set_alone_says_so(document):
    captions = {item.key: item.exhibit.caption for part in document.results for item in part.items}
    marked = {key for key, caption in captions.items() if caption.startswith("In the derivation set.")}
    assert marked >= {"map", "nodes", "cox-table", "cohort-baseline", "follow-up"}
    assert not [key for key in marked if key.startswith("set") or key == "flow-diagram"]
    methods = " ".join(chain(*document.methods.values()))
    assert "whole cohort" not in methods and f"predictors included {AWKWARD}" in methods


def test_the_text_gives_each_sets_lead_and_calibration(document, tested):
    words = "".join(piece for piece in chain(*document.results[-1].paragraphs) if isinstance(piece, str))
    for name, each in tested.tests.items():
        lead = formatting.score_interval(each.difference("path", f"staging:{STAGING}"), signed=True)
        assert f"{lead} in “{name}”" in words and f"{each.smooth_of().ratio.value:.2f} (" in words


def test_another_study_has_its_own_flow_of_patients(document, tested):
    item = next(item for item in document.figures if item.key == "sets-flow")
    in_file, kept, *_ = item.exhibit.content.stages
    assert (in_file.n, kept.title, kept.n, kept.n_before) == (300, "Lyon", tested.cohorts["Lyon"].n_patients, 300)
    assert item.label in document.checklist.exhibit.content.to_text().set_index("Item").Where["20a"]


@pytest.mark.parametrize("key", ["sets-curves", "set-1-smooth-calibration"])
def test_the_grid_and_the_lines_follow_the_options(tested, key):
    exhibit = sets_exhibits(tested)[key]
    options = {"names": ["Ours"], "colours": ["navy", "red", "green", "purple", "orange"], "bands": False}
    axes = sp.plot(exhibit, legend=False, **options).axes[0]
    assert "Ours" in [text.get_text() for text in axes.texts]
    assert "#000080" in [line.get_color() for line in axes.lines]
    assert "band" not in [shape.get_label() for shape in axes.patches]
    assert "band" in [shape.get_label() for shape in sp.plot(exhibit, legend=False).axes[0].patches]
    width, height = draw_within(exhibit(), FigureOptions(legend=False), (900, 400)).get_size_inches() * 72
    assert width > 850 and height <= 400.5


def test_every_picture_of_the_page_keeps_the_mark_and_labels_stay_text(document):
    page = to_html(document)
    pictures = re.findall(r"<svg.*?</svg>", page, re.DOTALL)
    assert len(pictures) == len(document.figures)
    assert all(says(picture, "Simulated data") for picture in pictures)
    assert "<b>肝" not in page and "&lt;b&gt;肝癌" in page


def test_an_awkward_label_stays_text_and_the_mark_stays_in_every_format(tested):
    exhibits, bare = sets_exhibits(tested), FigureOptions(legend=False, dpi=72)
    chart = exhibits["sets-differences"]()
    slide = slide_words(Presentation(io.BytesIO(export(chart, "pptx", bare))).slides[0])
    table = Word(export(exhibits["sets-staging"](), "docx"))
    for words in (slide, table.words):
        assert "<b>肝癌</b>" in words and "Simulated data" in words
    eps = export(chart, "eps", bare).decode("latin-1")
    assert ") showpage" not in re.sub(r"(?m)^%.*$", "", eps)

    unmarked = replace(chart, cautions=(), simulated=False)
    assert len(eps) > len(export(unmarked, "eps", bare))
    marked_height, height = (Image.open(io.BytesIO(export(each, "tiff", bare))).height for each in (chart, unmarked))
    assert marked_height > height


def test_a_simulated_test_cohort_marks_the_figures_of_real_patients(tested):
    real = sp.SurvivalPath(slices=1).fit(
        sp.divide(replace(tested.cohorts["Lyon"], simulated=False), shares=0.4).derivation
    )
    others = {"Invented": tested.cohorts["Derivation set"]}
    exhibits = sets_exhibits(sp.validate_sets(real, others=others, folds=2, repeats=1))
    for key in ("sets-curves", "sets-scores", "set-2-smooth-calibration"):
        assert says(export(exhibits[key](), "svg", FigureOptions(legend=False)).decode(), "Simulated data")
    of_real_patients = exhibits["set-1-smooth-calibration"]()
    assert not of_real_patients.simulated
    assert not [each for each in of_real_patients.cautions if each.startswith(("Invented:", "Derivation set: At"))]


@pytest.mark.parametrize("key", ["sets-curves", "set-1-smooth-calibration"])
def test_no_band_hides_a_line_of_an_eps(tested, key):
    drawn = sorted(
        sp.plot(sets_exhibits(tested)[key], legend=False).axes[0].get_children(), key=lambda each: each.zorder
    )
    labels = [each.get_label() for each in drawn]
    first_line = next(at for at, label in enumerate(labels) if label in ("Derivation set", "Test set", "Cox model"))
    assert labels[:first_line].count("band") == (3 if key == "sets-curves" else 1)
