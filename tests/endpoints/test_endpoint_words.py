"""Nothing speaks of being alive or of dying where that is not what is counted."""

import html
import json
import re

import pytest

import survpath as sp
from app import create_app
from components.runtime.context import page_of, state_of
from components.runtime.page import registered
from components.server.launch import Keeper
from components.shell import effects
from components.state import validations
from survpath.report.exhibits.similar import similar_exhibits
from survpath.report.exhibits.similar_weights import weight_exhibits
from survpath.report.export import export, formats
from survpath.workspace.jobs import Job
from tests.dashboard.test_side_effects import TABS
from tests.endpoints.trial import PFS
from tests.steady.user import view_drawn

FORBIDDEN = re.compile(
    r"\b(alive|dies?|died|dying|dead|deaths?|surviv\w+|lives?|lived|living|outlive\w*|life|mortality)\b", re.IGNORECASE
)
# The endpoint's own words, the names of the other endpoints, and the names of methods.
ALLOWED = re.compile(
    r"(progress\w+|relaps\w+) or (deaths?|died|dies)|death without relapse|\w+-free[ -]survival|overall survival"
    r"|survival[- ]?paths?|survival forest|survival-curve similarity|(package|scikit).survival|aria-live"
    r"|living without the disease (getting worse|coming back)"
    r"|columns, survival,",  # the keys of a result's exhibits
    re.IGNORECASE,
)
KEYS = re.compile(r'"[a-z_-]+"|\\"[a-z_-]+\\"|(?<=")exhibit-[a-z-]+|tree-tally died|survival_weights?')


def slips(text):
    text = ALLOWED.sub("…", re.sub(r"\s+", " ", text))
    return {text[max(found.start() - 50, 0) : found.end() + 30] for found in FORBIDDEN.finditer(text)}


def assert_no_slips(texts):
    found = sorted(set().union(*map(slips, texts)))
    assert not found, "\n".join(found[:60])


def words_of(markup):
    markup = re.sub(r"<(style|script)\b.*?</\1>", " ", markup, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", markup))


def exported(exhibits):
    """Each one's title and file: a figure as SVG, whose words are text, and a table as CSV."""
    for build in exhibits.values():
        exhibit = build()
        yield f"{exhibit.title} {exhibit.caption}"
        for kind in formats(exhibit)[:1]:
            content = export(exhibit, kind).decode()
            yield words_of(content) if kind == "svg" else content


def test_the_sweep_would_notice():
    assert slips("79% alive") and slips("Median survival") and slips("12 died") and slips("Deaths,5")
    assert not slips("12 progressed or died; median progression-free survival")


@pytest.fixture
def draw(key, monkeypatch):
    monkeypatch.setattr(effects, "before_drawing", lambda _state, _before: None)
    client = create_app(Keeper("secret")).server.test_client()

    def drawn(address, forms=None):
        asked = {"serial": 1, "address": address, "forms": forms or {}}
        return KEYS.sub("", json.dumps(view_drawn(client, "secret", asked), ensure_ascii=False))

    return drawn


@pytest.fixture(params=["paths", "risk", "competing"])
def address(request, key):
    if request.param == "competing":
        return {"study": "colon", "endpoint": "Freedom from relapse"}
    return {"study": key, "endpoint": PFS, "slices": 3, "model": request.param}


@pytest.fixture
def checks(address, monkeypatch):
    """Every check of the map has a result, worked out here and not in the background."""
    address |= {"folds": 2, "repeats": 1, "refits": 20}
    state, results = state_of({"address": address}, []), {}
    for job_at in (validations.cross_job, validations.stability_job, validations.outside_job, validations.measures_job):
        if job := job_at(state):
            results[repr(job.key)] = job.work(progress=lambda *_: None)
    monkeypatch.setattr(Job, "result", property(lambda job: results.get(repr(job.key))))
    return list(results.values())


def test_every_page_exhibit_and_report(draw, address, checks):
    texts = list(map(repr, checks))
    for path, tabs in TABS.items():
        exhibits = {}
        for tab in tabs:
            here = address | {"path": path, "view": tab}
            texts.append(draw(here))
            state = state_of({"address": here}, registered())
            exhibits |= page_of(state).exhibits(state)
        exhibits.pop("template", None)  # a file to fill in, with its date of death
        texts += exported(exhibits)
    texts += [draw(address | {"panel": panel}) for panel in ("settings", "personalise", "download", "about")]
    texts += [draw(address | shown) for shown in ({"present": 1}, {"layout": "survival"})]
    texts += [draw(address | {"path": "/validate", "metric": metric}) for metric in ("uno", "auc", "brier")]
    texts.append(draw(address | {"path": "/compare"}, {"report": {"is_open": True}}))
    from_pages = [state_of({"address": address | {"path": path}}, registered()) for path in ("/compare", "/treatments")]
    questions = [question for state in from_pages for question in page_of(state).questions(state)]
    model = validations.map_of(from_pages[0])
    texts.append(words_of(sp.html_report(model, questions, checks=checks)))
    assert_no_slips(texts)


def test_a_what_if_a_typed_patient_and_a_list(draw, address, survpath, tmp_path):
    name = "nodes" if address["study"] == "colon" else "size"
    tab = {"source": "typed", "typed": [{"when": day, "values": {name: "20"}} for day in ("0", "90")]}
    here, what_if = address | {"path": "/patient", "tab": tab}, {"what if": {f"value of {name}": "70"}}
    texts = [draw(here, what_if), draw(here | {"view": "handout"}), draw(here | {"ahead": 30_000})]
    assert "If this visit had shown" in texts[0] and "living without the disease" in texts[1]
    (file := tmp_path / "clinic.csv").write_text("ID,nodes\nAnn,3\nBob,many\n")
    listed = survpath("prognosis", "colon", "--endpoint", "rfs", "--list", file, "-o", tmp_path / "out.csv")
    assert "Free of relapse at 5 years" in (tmp_path / "out.csv").read_text()
    assert_no_slips([*texts, listed.out, (tmp_path / "out.csv").read_text()])


def test_the_commands_report(survpath, tmp_path):
    result = survpath("report", "colon", "--endpoint", "rfs", "--levels", "rx", "-o", tmp_path / "report.html")
    assert result.status == 0, result.err
    words = words_of((tmp_path / "report.html").read_text())
    assert 'with_endpoint("Relapse-free survival")' in words
    assert sorted(slips(words)) == []


def test_similar_patients_and_what_results_print(both):
    cohort = both.with_endpoint(PFS)
    texts = [repr(cohort), words_of(cohort._repr_html_())]
    for method in ("cox", "kernel", "stsm", "heom"):
        search = sp.SimilarPatients(method, slices=2).fit(cohort)
        texts += [f"{exhibit().title} {exhibit().caption}" for exhibit in weight_exhibits(search).values()]
    found = search.neighbours(cohort.variables.head(1))
    texts += [repr(search), repr(found), *exported(similar_exhibits(found) | weight_exhibits(search))]
    assert_no_slips(texts)


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["fit"],
        ["fit", "--risk"],
        ["compare", "--levels", "rx"],
        ["compare", "--treatment", "rx=Levamisole"],
        ["profiles", "--order", "best"],
        ["similar", "--patient", "1"],
        ["prognosis", "--patient", "1"],
        ["prognosis", "--workers", "1"],
        ["validate", "--folds", "2", "--repeats", "1", "--workers", "1"],
    ],
    ids=" ".join,
)
def test_each_command(survpath, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")  # a wrapped heading would part its words
    result = survpath(command[0], "colon", "--endpoint", "relapse-free", *command[1:])
    assert result.status == 0, result.err
    assert "relapse" in result.out.lower()
    assert sorted(slips(result.out + result.err)) == []
    as_json = survpath(command[0], "colon", "--endpoint", "relapse-free", *command[1:], "--json").out
    assert "Relapse-free survival" in as_json and '"deaths"' not in as_json
