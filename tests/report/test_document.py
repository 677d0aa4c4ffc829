import re
from html.parser import HTMLParser

import pytest

import survpath as sp
from survpath.report.document.contents import Contents
from survpath.report.document.methods import methods, question_methods
from survpath.report.document.python_lines import recipe
from tests.browser.driver import chromium
from tests.report.reading import MARKER, SITE, SITES, run_recipe


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.words = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.words += data


@pytest.fixture(scope="module")
def awkward_report(awkward):
    questions = [
        sp.CompareQuestion(groups=[sp.LevelGroups(column=SITE)], adjust_for=[MARKER]),
        sp.CompareQuestion(
            groups=[sp.FilterGroup(conditions=[sp.Condition(SITE, "in", SITES[:3])]), sp.EveryoneElse()]
        ),
        sp.TreatmentQuestion(node="root", treatment="@drug"),
    ]
    source = 'sp.load(table, id="id", time="days", event="dead", treatments=["@drug"], settled=["@drug"])'
    return sp.html_report(awkward, questions, source=source)


def test_it_runs_nothing_fetches_nothing_and_names_no_patient(awkward_report, awkward_table):
    page = Page(awkward_report)
    assert "svg" in page.tags and not page.tags & {"script", "img", "image", "iframe", "i"}
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert all(link.startswith(("#", "data:")) for link in links) and not re.search(r"url\((?!#)", awkward_report)
    assert all(words in page.words for words in [*SITES, MARKER, "<i>Ward"])
    assert not any(patient in awkward_report for patient in awkward_table["id"])


def test_one_visit_a_patient_has_no_transitions(awkward_report):
    assert "Survival by arm" in awkward_report and "Alive, no visit" not in awkward_report


def test_eight_long_names_fit_the_printed_width(awkward_report):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": round(183 / 25.4 * 96), "height": 1000})
        page.emulate_media(media="print")
        page.set_content(awkward_report)
        assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


def test_the_recipe_survives_awkward_names(awkward_report, awkward_table, awkward):
    again = run_recipe(awkward_report, table=awkward_table)
    assert again["model"].nodes.equals(awkward.nodes)
    assert all(each.answer(again["model"]).finding in Page(awkward_report).words for each in again["questions"])


def test_the_recipe_gives_the_same_report(simulated):
    settings = {"period": 60, "slices": 3, "alpha": 0.1, "gaps": "carry", "window": (0.3, 0.7), "cutoffs": {"AFP": 400}}
    model = sp.SurvivalPath(**settings).fit(simulated, sp.Condition("Age", ">", 50))
    first = sp.FilterGroup(conditions=[sp.Condition("Distant.Metastasis", "=", 0)], slice=None)
    questions = [
        sp.CompareQuestion(groups=["1A", first], shared="cluster", reference=0, times=[180.5], across_slices=True),
        sp.TreatmentQuestion(node="1A", treatment="Resection", against="Embolization"),
    ]
    report = sp.html_report(model, questions)
    again = run_recipe(report)
    assert again["questions"] == [sp.CoxQuestion(), *questions] and again["model"].nodes.equals(model.nodes)
    assert sp.html_report(again["model"], again["questions"]) == report

    words = Page(report).words
    expected = [
        *model.phrases.cautions, *questions[0].answer(model).cautions, simulated.digest, simulated.credit,
        "at most 3 slices, 60 days apart", "18 days before to 42 days after", "below 0.1,", "with their latest values",
        "fixed these cutoffs: AFP 400 ng/mL", "clustered by patient", "overlap weights", sp.__version__,
    ]  # fmt: skip
    assert [each for each in expected if each not in words] == []


def test_methods_claim_only_what_was_done(model, awkward):
    unguarded, guarded = (" ".join(methods(each)) for each in (model, awkward))
    assert "no correction" in unguarded and "Holm" not in unguarded and "overlap" not in unguarded
    assert "Holm" in guarded and "entered once" in guarded and "window" not in guarded


@pytest.mark.parametrize("gaps", ["stop", "carry", "rejoin"])
def test_patient_flow_accounts_for_everyone(simulated, gaps):
    model = sp.SurvivalPath(gaps=gaps).fit(simulated)
    table = sp.cohort_exhibits(model)["patient-flow"]().content.to_text()
    counts = table.iloc[:, 2:].map(lambda cell: int(cell.replace(",", "")))
    rejoined = counts.pop("Of them rejoined") if gaps == "rejoin" else 0
    assert counts["Present"].tolist() == counts.iloc[:, 2:].sum(axis=1).tolist() == model.slice_sizes
    assert counts["In the next window"].tolist()[:-1] == (counts["Present"] - rejoined).tolist()[1:]


def test_patient_flow_of_the_real_cohort_matches_its_visits(hcc):
    first = hcc.visits.groupby("id").head(1)
    returned = first["id"].isin(hcc.visits.query("45 <= day <= 135")["id"])
    died = (~returned & first["event"] & (first["time"] <= 135)).sum()
    row = sp.cohort_exhibits(sp.SurvivalPath().fit(hcc))["patient-flow"]().content.to_text().iloc[0]
    assert row[["Present", "In the next window", "Died"]].tolist() == ["2,360", "1,586", str(died)]


def test_groups_too_small_for_estimates_get_a_reason(awkward):
    nobody = sp.FilterGroup(conditions=[sp.Condition(MARKER, ">", 1e9)])
    words = Page(sp.html_report(awkward, [sp.CompareQuestion(groups=[nobody])])).words
    assert "No group has the 10 patients" in words and not re.search(r"\bnan\b|\bNone\b,? ?\n", words)


def test_only_questions_are_taken(awkward):
    with pytest.raises(sp.DataError, match="list of questions"):
        sp.html_report(awkward, ["1A", "1B"])


def test_a_randomised_trial_is_not_told_that_it_was_not(simulated):
    def words(model, treatment):
        return " ".join(question_methods([sp.TreatmentQuestion(node="root", treatment=treatment).answer(model)]))

    trial = words(sp.SurvivalPath(slices=1).fit(sp.load("colon")), sp.Condition("rx", "=", "Levamisole + 5-FU"))
    assert "were randomised" in trial and not re.search("not [a-z ]*randomised", trial)
    assert "not recorded as randomised" in words(sp.SurvivalPath(slices=1).fit(simulated), "Resection")


def test_the_python_lines_say_when_treatments_were_settled(awkward_table):
    options = {"id": "id", "time": "days", "event": "dead", "treatments": ["@drug"], "randomised": ["@drug"]}
    model = sp.SurvivalPath(slices=1).fit(sp.load(awkward_table, **options))
    assert 'sp.load(..., randomised=["@drug"])' in recipe(model, [])


def test_the_methods_and_counts_name_a_competing_cause():
    cohort = sp.load("pbc")
    words = Page(sp.html_report(sp.SurvivalPath(365, 2, 1826).fit(cohort))).words
    assert cohort.endpoint.definition in words and f"“{cohort.endpoint.competing[0]}” for 29" in words


def test_two_adjustments_of_the_same_groups_have_their_own_titles(simulated):
    contents = Contents(sp.SurvivalPath(slices=1).fit(simulated))
    for columns in ([], ["Age"]):
        contents.add_question(sp.CompareQuestion(groups=["1A", "1B"], adjust_for=columns))
    crude, adjusted = (section.answer.title for section in contents.sections)
    assert adjusted == f"{crude}, adjusted for Age"


def test_the_methods_name_the_variables_whose_gaps_stood_apart(awkward_table):
    def words(table):
        cohort = sp.load(table, id="id", time="days", event="dead", variables=[MARKER])
        return " ".join(methods(sp.SurvivalPath(slices=1).fit(cohort)))

    with_gaps = words(awkward_table.assign(**{MARKER: awkward_table[MARKER].mask(awkward_table.index % 4 == 0)}))
    assert f"({MARKER}), patients with no value yet" in with_gaps and "median or commonest" not in with_gaps
    assert "no value yet" not in words(awkward_table)
