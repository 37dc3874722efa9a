"""Each link of the teaching guide opens in the state that it names."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.app.harness import cancel_jobs, open_page

GUIDE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
LINKS = sorted(set(re.findall(r"\]\(http://localhost:8501([^)]*)\)", GUIDE)))


@pytest.mark.parametrize("link", LINKS)
def test_every_setting_of_a_link_is_taken_up(link):
    address, settings = urlsplit(link).path, dict(parse_qsl(urlsplit(link).query))
    app = open_page(address, **settings)
    cancel_jobs(app)
    page = app.session_state["visit"].settings
    # A setting is unlisted if it was refused, or only repeats the default.
    assert settings.keys() - {"present"} <= page.keys - page.unlisted
    assert not app.error


@pytest.mark.parametrize("length", [90, 30])
def test_a_plan_fills_its_time(length):
    plan = GUIDE.split(f"## {length} minutes")[1].split("\n## ")[0]
    assert sum(map(int, re.findall(r"^\| (\d+) \|", plan, re.MULTILINE))) == length
