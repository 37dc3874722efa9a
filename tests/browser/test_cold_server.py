import os
import subprocess
import sys

from fm_app import course
from tests.browser.driver import ROOT, problems, serve, visit


def test_every_page_opens_by_its_address_and_asks_no_other_host(new_tab):
    with serve() as url:
        tab = new_tab(url)
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        for page in reversed(course.PAGES):  # so that the very first request is a deep link
            visit(tab, page.address)
            assert tab.locator("h1").first.inner_text() == page.question
            assert not problems(tab), page.address
    assert requests
    assert [asked for asked in requests if not asked.startswith((url, "data:", "blob:"))] == []


def test_the_wheel_serves_the_app_with_its_theme(new_tab, tmp_path):
    python, target = [sys.executable, "-m"], tmp_path / "installed"
    subprocess.run([*python, "build", "--wheel", "-n", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    install = ["pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", target]
    subprocess.run([*python, *install, wheel], check=True)
    folders = {path.name for path in target.iterdir() if path.suffix != ".dist-info"}
    assert folders == {"bin", "fm_app", "fm_core"}

    command = [sys.executable, target / "bin" / "fm-lab"]
    with serve(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)}) as url:
        tab = visit(new_tab(url, color_scheme="dark"), "/glossary")
        assert "Epoch" in tab.locator(".st-key-page").inner_text()
        colour = tab.locator(".stApp").evaluate("app => getComputedStyle(app).backgroundColor")
        assert colour == "rgb(18, 21, 27)"
