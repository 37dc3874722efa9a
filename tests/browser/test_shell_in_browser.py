import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.driver import problems, serve, settle, visit

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def sample_server():
    with serve([sys.executable, "-m", "tests.app.sample_course"]) as url:
        yield url


def follow(tab, title):
    tab.get_by_test_id("stSidebarNav").get_by_text(title).click()
    settle(tab)


def test_settings_clicks_edits_and_jobs_survive_another_page(new_tab, sample_server):
    tab = visit(new_tab(sample_server), "/sample?k=4&rate=abc")
    values = tab.get_by_test_id("stText")
    tab.get_by_role("slider", name="Factors").press("ArrowRight")
    expect(tab).to_have_url(re.compile(r"/sample\?k=5$"))
    settle(tab).locator(".bars .point").nth(2).click(force=True)
    expect(tab).to_have_url(re.compile("bar=2"))
    grid = settle(tab).get_by_test_id("stDataFrame").bounding_box()
    first_rating = (grid["x"] + grid["width"] - 60, grid["y"] + 52)
    tab.mouse.move(*first_rating, steps=3)  # the grid is a canvas, and tracks the cell under it
    settle(tab).mouse.click(*first_rating, delay=50)
    settle(tab).keyboard.press("Enter")
    tab.locator(".gdg-input").fill("1")
    settle(tab).keyboard.press("Enter")
    expect(values).to_have_text("FM 5 0 0.1 ['a'] 2 [1, 3]")
    url = settle(tab).url
    tab.get_by_role("button", name="Count").click()
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()

    follow(tab, "Second")
    expect(values).to_have_text("other 3")
    expect(tab).to_have_url(re.compile("/other$"))
    follow(tab, "Sample")
    expect(tab).to_have_url(url)
    expect(values).to_have_text("FM 5 0 0.1 ['a'] 2 [1, 3]")
    expect(tab.get_by_text("counted")).to_be_visible()

    tab.get_by_role("button", name="Reset").click()
    expect(values).to_have_text("FM 2 0 0.1 ['a'] -1 [5, 3]")
    tab.get_by_text("Present", exact=True).click()
    expect(tab.get_by_text("Some prose.")).to_be_hidden()
    settle(tab).get_by_text("Other with six").click()
    expect(tab).to_have_url(re.compile(r"/other\?k=6&present=1$"))
    expect(values).to_have_text("other 6")


def test_markup_in_names_stays_text(new_tab, sample_server):
    tab = visit(new_tab(sample_server), "/sample")
    names = ["M*A*S*H", "Succe$s and Exce$s", "<b>bold</b>", "![x](pic.png)"]
    names.append(":red[a] www.a.b :smile:")

    def texts(selector):
        found = tab.locator(selector).all_text_contents()
        return [text.replace("\u2060", "").replace("\xa0", " ") for text in found]

    expect(tab.locator(".st-key-names .katex-html")).to_have_count(5)
    assert texts(".xtick text") == names
    assert texts(".st-key-names p")[::2] == names
    assert texts(".st-key-names .katex-html") == names
    assert not problems(tab) and not tab.locator(".st-key-names a, .st-key-names img").count()
