from playwright.sync_api import expect

import survpath as sp


def test_validate_ranks_the_measures_of_similarity(page, server_without_hcc, pbc):
    model = sp.SimilarPatients(period=365, slices=6).fit(pbc)
    page.goto(f"{server_without_hcc}/validate?study=pbc&view=similar&repeats=1")
    expected = sp.rank_measures(model, repeats=1, workers=1)
    expect(page.locator("#finding")).to_have_text(expected.finding)
    expect(page.locator("#exhibit-measures")).to_contain_text("Survival-curve similarity (STSM)")
    expect(page.locator("#exhibit-measure-scores")).to_contain_text(f"{expected.scores[0].c.value:.3f}")

    page.get_by_label("Neighbours", exact=True).fill("20")
    expect(page.locator("#finding-notes")).to_contain_text("its 20 nearest")
    with page.expect_download() as waiting:
        page.locator("#exhibit-measure-scores").get_by_role("button").first.click()
    assert waiting.value.path().stat().st_size > 100
