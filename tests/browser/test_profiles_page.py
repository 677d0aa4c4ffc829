from playwright.sync_api import expect

from tests.browser.driver import choose, downloaded, press


def narrow(page, finding):
    page.get_by_role("button", name=f"+ {finding}").click()
    expect(page.locator('.profile-card[aria-pressed="true"]')).to_contain_text(finding)


def test_narrow_a_profile_then_compare_and_map_it(page, real_server):
    page.goto(f"{real_server}/profiles?study=hcc")
    expect(page.locator("#finding")).to_have_text("All 2,360 patients at the first visit: 69% alive at 1 year (67–71).")
    narrow(page, "Largest lesion > 70 mm")
    narrow(page, "Child-Pugh score > 5")
    expect(page.locator("#finding")).to_contain_text("292 of 2,360 patients at the first visit, 44% alive at 1 year")
    expect(page.locator("#finding-cautions")).to_contain_text("a map of them shows, is 43%")

    page.get_by_role("link", name="Compare with everyone else").click()
    expect(page.locator(".groups").first).to_contain_text("Largest lesion > 70 mm and Child-Pugh score > 5")
    expect(page.locator(".groups").first).to_contain_text("292 patients")
    expect(page.locator(".groups").first).to_contain_text("2,068 patients")

    page.go_back()
    page.get_by_role("link", name="Map these patients").click()
    expect(page.locator("#cautions")).to_contain_text("Child-Pugh score > 5, in slice 1")
    expect(page.locator(".card").first).to_contain_text("292 patients")


def test_bands_ranking_and_treatments_on_colon(page, server):
    page.goto(f"{server}/profiles?study=colon")
    page.get_by_label("Cut at").fill("50,70")
    press(page, "Set bands")
    expect(page.get_by_role("alert")).to_contain_text("Put a space between cuts")
    page.get_by_label("Cut at").fill("50, 70")
    press(page, "Set bands")
    narrow(page, "Age > 50 to 70 years")
    assert downloaded(page, "CXT").read_text().startswith("B\n\n929\n24\n")

    press(page, "Ranking")
    page.get_by_label("Search").fill("over 4")
    expect(page.locator("#exhibit-ranking tbody tr").first).to_contain_text("Over 4 positive nodes255")
    press(page, "Over 4 positive nodes")
    expect(page.locator("#finding")).to_contain_text("Over 4 positive nodes: 255 of 929 patients")

    page.get_by_role("button", name="Treatments").click()
    choose(page, "Treatment", "Levamisole + 5-FU")
    expect(page.locator(".profile-answer")).to_contain_text("“Trial arm: Levamisole + 5-FU” was associated with")
    for view, exhibit in (("Rules", "rules"), ("Whole diagram", "all-profiles"), ("Patients", "profile-patients")):
        press(page, view)
        expect(page.locator(f"#exhibit-{exhibit}")).to_be_visible()
        assert not any(word in page.locator("main").inner_text().lower() for word in ("intent", "extent", "concept"))


def test_a_ranked_profile_keeps_its_figure_and_gets_no_crude_test(page, server):
    page.goto(f"{server}/profiles?study=colon")
    press(page, "Ranking")
    choose(page, "Rank by", "Best survival")
    expect(page.locator("#exhibit-ranking h2")).to_have_text("The best survival")
    row = page.locator("#exhibit-ranking tbody tr").first
    estimate, _, observed = row.locator("th, td").all_inner_texts()[3:6]
    share, bounds = estimate.split()
    assert share != observed

    row.get_by_role("button").click()
    expect(page.locator("#finding")).to_contain_text(f"{share} alive at 5 years {bounds}")
    expect(page.locator("#finding-cautions")).to_contain_text(f"is {observed}.")
    expect(page.locator('.profile-card[aria-pressed="true"]')).to_contain_text(f"{share} alive")
    press(page, "Survival")
    expect(page.locator("#exhibit-profile-survival")).to_contain_text(estimate)
    expect(page.locator("#exhibit-profile-curves")).to_contain_text("This profile, allowing for the search")

    page.get_by_role("link", name="Compare with everyone else").click()
    expect(page.locator("main")).to_contain_text("picked from a ranking")
    expect(page.locator("#finding")).not_to_contain_text("hazard ratio")
