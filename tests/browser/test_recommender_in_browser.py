import pytest
from playwright.sync_api import expect

import fm_core as fm
from fm_app import movies
from tests.browser.driver import problems, settle, visit


@pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not installed")
def test_lightfm_lists_ten_real_films_and_a_click_explains_one(tab):
    visit(tab, "/recommender")
    tab.get_by_text("after epoch 15").wait_for(timeout=180_000)
    tab.get_by_role("button", name="Cancel").wait_for(state="detached")
    expect(settle(tab).get_by_text("LightFM's top 10")).to_be_visible()

    chart = tab.locator(".chart").first
    rows = chart.locator(".scatterlayer .trace").first.locator("text").all_text_contents()
    titles = [row.strip(" ★…") for row in rows]
    real = movies.labels()
    assert len(set(titles)) == 10
    assert all(title and real.str.startswith(title).any() for title in titles)

    chart.locator(".barlayer .point").nth(3).click(force=True)
    tab.wait_for_url("**film=*")
    assert real[int(tab.url.rpartition("=")[2])].startswith(titles[3])
    assert not problems(settle(tab))
