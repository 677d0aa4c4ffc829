"""From the map to a figure, a table and a report."""

import math
import re
import statistics
from html import escape
from zipfile import ZipFile

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import survpath as sp
from tests.browser.driver import card, choose, downloaded, press
from tests.browser.expected import cutoff, rule, size


def in_words(ratio):
    return f"{ratio.value:.2f} ({ratio.lower:.2f}–{ratio.upper:.2f})"


def cells(page, exhibit, row):
    return page.locator(f"#exhibit-{exhibit} tbody tr").nth(row).locator("th, td")


def test_from_two_nodes_to_a_journal_figure(page, server, liver_map):
    """tests/compare holds the library to the paper's figures; here the page must show the library's."""
    found = sp.compare(sp.groups_of(liver_map, ["1A", "1B"]), restricted_to=1095)
    ratio, sizes = in_words(found.ratios.of_group(1)), [size(liver_map, name) for name in ("1A", "1B")]
    surgery = in_words(sp.treatment_association(liver_map, "1A", "Resection").crude_ratio)
    page.goto(f"{server}/?gaps=stop")
    card(page, "1A").click()
    card(page, "1B").click(modifiers=["Shift"])
    page.get_by_role("link", name="Compare in full").click()
    finding = page.locator("#finding")
    expect(finding).to_contain_text(ratio)
    expect(finding).to_contain_text("selected")
    expect(cells(page, "pairwise", 0)).to_contain_text([f"{found.overall.chi2:.1f}"])
    counts = page.locator("#exhibit-curves [role=cell]")
    expect(counts.first).to_have_text(f"{sizes[0]:,} (0, 0)")
    sums = {sum(map(int, re.findall(r"\d+", cell.replace(",", "")))) for cell in counts.all_text_contents()}
    assert sums == set(sizes)

    page.get_by_label("Mean up to (months)").fill(str(1095 / 30.4375))
    expect(cells(page, "summary", 1)).to_contain_text([f"{found.summaries[1].restricted_mean.value / 30.4375:.1f} ("])
    table = pd.read_csv(downloaded(page, "Download CSV: Survival by group"), thousands=",")
    assert table["Patients"].tolist() == sizes
    with ZipFile(downloaded(page, "Download XLSX: Survival by group")) as workbook:
        assert any(
            escape(f"1B · {rule(liver_map, '1B')}").encode() in workbook.read(part) for part in workbook.namelist()
        )

    press(page, "Download the figure: Survival")
    expect(page.get_by_alt_text("A preview of the figure")).to_be_visible()
    choose(page, "Width", "One column")
    choose(page, "Time unit", "years")
    page.get_by_label("Time axis ends at").fill("5")
    page.get_by_label("Group 1").fill("Small tumours")
    page.get_by_label("Title", exact=True).fill("Figure 2 <b>$A$</b>")
    drawing = downloaded(page, "SVG").read_text(encoding="utf-8")
    for words in ("Figure 2 &lt;b&gt;$A$&lt;/b&gt;", "Small tumours", "Years since the first visit", f"{sizes[0]:,}"):
        assert words in drawing
    assert downloaded(page, "PDF").read_bytes().startswith(b"%PDF")
    with Image.open(downloaded(page, "PNG, 300 dpi")) as picture:
        assert abs(picture.width - 89 / 25.4 * 300) < 2
    page.keyboard.press("Escape")
    expect(finding).to_contain_text(ratio)

    press(page, "Add to report")
    page.get_by_role("link", name="Treatments", exact=True).click()
    choose(page, "Treatment", "Resection")
    expect(finding).to_contain_text(f"crude {surgery}")
    press(page, "Add to report")
    expect(page.locator("#report-list")).to_contain_text("2 added")
    report = downloaded(page, "Report").read_text(encoding="utf-8")
    assert all(words in report for words in (ratio, surgery, "<svg", "sp.load("))


def test_filters_everyone_else_and_an_adjusted_forest(page, server, liver, liver_map):
    page.goto(f"{server}/compare?gaps=stop")
    press(page, "Remove all")
    page.get_by_role("tab", name="Filter").click()
    choose(page, "Condition on", "AFP")
    expect(page.get_by_label("Value", exact=True)).to_have_value(cutoff(liver_map, "AFP"))
    page.get_by_label("Value", exact=True).fill("400")
    press(page, "And another condition…")
    expect(page.locator("#filter-summary")).to_contain_text("AFP > 400 ng/mL")
    choose(page, "Condition on", "Resection")
    expect(page.locator("#filter-values")).to_be_visible()
    press(page, "Add this group")
    press(page, "Add everyone else")
    first = liver.first_row[:-1]
    n = int(((liver.variables["AFP"] > 400) & (liver.treatments["Resection"] == 1)).iloc[first].sum())
    expect(page.locator("#group-list small")).to_contain_text([f"{n} patients", f"{2360 - n:,} patients"])

    press(page, "Hazard ratios")
    labels = page.locator("#exhibit-forest tbody :is(th, td)")
    for variable in ("Age", "Vascular invasion"):
        choose(page, "Adjust for", variable)
        expect(labels.filter(has_text=variable).first).to_be_visible()
        page.keyboard.press("Escape")
    ratios = page.locator("#exhibit-forest-table tbody td:nth-child(5)")
    expect(ratios).to_have_count(5)
    expect(labels.filter(has_text=re.compile(r"^\d.*\("))).to_have_text(ratios.all_text_contents())
    drawn = [dot.bounding_box()["x"] for dot in page.locator("#exhibit-forest .square").all()]
    logs = [math.log(float(words.split()[0])) for words in ratios.all_text_contents() if "–" in words]
    assert statistics.correlation(drawn, logs) > 0.999

    for view, exhibit, words in [
        ("Rate of death", "hazard", "Deaths per 100 patient-years"),
        ("How they differ", "baseline", "Standardised difference"),
        ("Distributions", "distribution", "Share of the group"),
    ]:
        press(page, view)
        expect(page.locator(f"#exhibit-{exhibit}")).to_contain_text(words)
    page.get_by_role("switch", name="Counts, not shares").check()
    expect(page.locator("#exhibit-distribution")).to_contain_text("Patients")


def test_a_node_against_its_child_gets_no_ordinary_p(page, server, liver_map):
    page.goto(f"{server}/compare?gaps=stop")
    page.get_by_role("button", name="Remove 1B").click()
    expect(page.locator("#group-list li")).to_have_count(1)
    choose(page, "Add a node", "2A")
    expect(page.locator("#finding-cautions")).to_contain_text(str(size(liver_map, "2A")))
    expect(page.locator("#exhibit-curves .hint")).to_contain_text("No test")
    press(page, "Allow for shared patients")
    press(page, "Test across slices anyway")
    expect(page.locator("#exhibit-curves .hint")).to_contain_text(re.compile("clustered.* p ", re.IGNORECASE))


def test_levels_of_a_column_with_competing_events(page, server_without_hcc):
    page.goto(f"{server_without_hcc}/compare?study=pbc")
    page.get_by_role("tab", name="Column").click()
    choose(page, "A group for each level of", "Trial arm")
    press(page, "Compare these levels")
    expect(page.locator("#group-list small")).to_contain_text(["154 patients", "158 patients"])
    press(page, "Competing events")
    expect(page.locator(".exhibit h2")).to_contain_text(["death", "transplant", "Cumulative incidence"])


def test_every_tab_of_treatments(page, server, liver_map):
    found = sp.treatment_association(liver_map, "1A", "Resection")
    page.goto(f"{server}/?gaps=stop")
    page.get_by_role("link", name="Treatments here").click()
    choose(page, "Treatment", "Resection")
    expect(page.locator("#finding")).to_have_text(found.finding)
    alive = [f"{curve.at(365):.0%}" for curve in found.weighted_curves]
    expect(page.locator("#headline strong")).to_contain_text([*alive, f"{found.weighted_ratio.value:.2f}"])
    expect(page.locator("#headline .tile").first).to_contain_text("Alive at 1 year")
    press(page, "What followed")
    expect(page.locator("#headline strong").first).to_have_text(
        f"{found.transitions.counts[0, 0]} of {len(found.arms[0])} patients"
    )
    expect(cells(page, "transition-counts", 0)).to_have_text(found.transitions.count_table.iloc[0].tolist())
    for tab, exhibit, words in (
        ("Survival by arm", "weighted", in_words(found.weighted_ratio)),
        ("Balance", "balance", "at any threshold"),
        ("Across the map", "overview", rule(liver_map, "1A")),
    ):
        press(page, tab)
        expect(page.locator(f"#exhibit-{exhibit}")).to_contain_text(words)


def test_treatments_at_the_papers_node_24(page, real_server):
    page.goto(f"{real_server}/?gaps=stop")
    page.get_by_role("link", name="Treatments here").click()
    press(page, "What followed")
    expect(page.locator("#finding")).to_have_text(
        "At month 3, 61% of “Embolization” and 47% of “No embolization at this visit” went on to "
        "2A · Child-Pugh score ≤ 5. Died before that visit: 3% and 4%."
    )
    expect(cells(page, "transition-counts", 0)).to_have_text(["Embolization", "777", "477", "112", "22", "11", "155"])
    expect(page.locator("#exhibit-flow")).to_contain_text("Alive, no visit (331)")
    choose(page, "Treatment", "Resection")
    press(page, "Survival by arm")
    expect(page.locator("#exhibit-crude")).to_contain_text("0.57 (0.47–0.69)")
    expect(page.locator("#exhibit-other-treatments")).to_contain_text("733")
    choose(page, "Together with", "Embolization")
    expect(page.locator("#arm-list li").first).to_contain_text("44 patients")
    page.go_back()
    press(page, "Balance")
    expect(page.locator("#exhibit-balance")).to_contain_text("After weighting")
    press(page, "Across the map")
    expect(page.locator("#exhibit-overview")).to_contain_text("1A · Largest lesion ≤ 70 mm")
    press(page, "What followed")
    choose(page, "At node", "3D")
    expect(page.locator("#finding")).to_contain_text("There is no estimate")


def test_a_personalised_map_serves_every_page(page, server, liver, liver_map):
    lesions, diameter = "Amount.of.Hepatic.Lesions", "Largest.Diameter.of.Hepatic.Lesions"
    start = [sp.Condition(name, ">", liver_map.cutoffs[name]) for name in (lesions, diameter)]
    personal = sp.SurvivalPath().fit(liver, start)
    page.goto(f"{server}/?gaps=stop")
    press(page, "Personalise")
    choose(page, "Condition on", re.compile("^Lesions"))
    expect(page.get_by_label("Value", exact=True)).to_have_value("3")
    press(page, "And another condition…")
    expect(page.locator("#start-summary")).to_contain_text("Lesions > 3")
    choose(page, "Condition on", "Largest lesion")
    expect(page.get_by_label("Value", exact=True)).to_have_value(cutoff(liver_map, diameter))
    press(page, "Build this map")
    first, second, third = (f"{count:,}" for count in personal.slice_sizes[:3])
    expect(page.locator(".tree-heading span")).to_contain_text([first, first, second, third])
    expect(page.locator("#cautions")).to_contain_text("Personalised map")

    nodes = personal.nodes
    press(page, "Download")
    visits = pd.read_csv(downloaded(page, "Download CSV: the visits"), low_memory=False)
    assert visits["node"].value_counts().to_dict() == dict(zip(nodes["node"][1:], nodes["n"][1:], strict=True))
    press(page, "Download the figure: the map, as SVG, PDF, PNG, TIFF, EPS or PowerPoint")
    expect(page.get_by_alt_text("A preview of the figure")).to_be_visible()
    assert "Personalised map" in downloaded(page, "SVG").read_text(encoding="utf-8")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Compare", exact=True).first.click()
    expect(page.locator("#group-list small").first).to_contain_text(f"{nodes['n'][1]} patients")
    page.get_by_role("link", name="Treatments", exact=True).click()
    expect(page.locator("#arm-list")).to_contain_text("first visit with lesions > 3")
    press(page, "Show the whole cohort")
    expect(page.locator("#arm-list")).to_contain_text(liver_map.phrases.sentence(liver_map.node("1A")))
