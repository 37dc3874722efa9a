"""The app in Chromium: start-up, page changes, control to picture, playback and long runs."""

import time
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.server import the_server, wait_for_warm_up
from benchmarks.timing import print_table
from fm_app import course
from tests.browser.driver import LAPTOP, chromium, serve, settle, visit

MOVES_FOR_EACH_PAGE = 20

# A wait runs from the key press or click to the frame after the last change on the screen.
STOPWATCH = """
for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, event => { window.moved = event.timeStamp; window.drawn = 0; }, true);
}
let parts = new Set(), lastRun;
const onScreen = part => {
    const {top, bottom} = part.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
};
function changed(part) {
    if (!part) return;
    if (!parts.size) requestAnimationFrame(() => {
        if ([...parts].some(onScreen)) setTimeout(() => window.drawn = performance.now());
        parts.clear();
    });
    parts.add(part);
}
const partOf = ({target, addedNodes: [added]}) => target.parentElement?.closest(".st-key-page")
    ? target.parentElement.closest(".stElementContainer") ?? (added?.closest && added)
    : added?.closest?.(".st-key-page") ?? added?.querySelector?.(".st-key-page");
new MutationObserver(changes => changes.forEach(change => changed(partOf(change))))
    .observe(document, {subtree: true, childList: true, characterData: true,
                        attributeFilter: ["d", "transform", "href", "aria-busy"]});
window.frameTimes = [];
addEventListener("fm-frame", ({detail}) => {
    frameTimes.push(performance.now());
    if (detail.run !== lastRun) changed(document.querySelector(".st-key-run_player"));
    lastRun = detail.run;
});
"""
MAP_STAGES = """async () => {
    const text = () => document.querySelector(".st-key-page").textContent;
    const done = () => text().includes("Cells that beat Gibbs");
    const until = async condition => {
        while (!condition()) await new Promise(resolve => setTimeout(resolve, 20));
        return (performance.now() - moved) / 1000;
    };
    const before = document.querySelector(".chart").ariaLabel;
    const best = () => document.querySelector(".chart[aria-busy=false]")?.ariaLabel ?? "";
    const first = await until(() => best() !== before && best().includes("Best"));
    return [first, await until(done)];
}"""
CONTROLS = """.st-key-page :is(input[type=range], [data-testid=stButtonGroup] button,
    [data-testid=stCheckbox] input):enabled:not([aria-label=Timeline])"""


def wait_for_jobs(tab: Page) -> bool:
    """True if there was one."""
    bar = tab.get_by_test_id("stProgress").first
    if running := bar.is_visible():
        bar.wait_for(state="hidden", timeout=300_000)
        settle(tab)
    return running


def milliseconds(tab: Page) -> float:
    return settle(tab).evaluate("drawn && drawn - moved")


def move(control: Locator, turn: int) -> None:
    is_slider = control.get_attribute("type") == "range"
    control.press(("ArrowRight", "ArrowLeft")[turn % 3 == 2] if is_slider else "Space")


def control_waits(tab: Page) -> list[float]:
    """Each control in turn. Moves that start a long run, or change nothing, are left out."""
    waits = []
    for turn in range(3 * MOVES_FOR_EACH_PAGE):
        controls = tab.locator(CONTROLS).all()
        if not controls or len(waits) == MOVES_FOR_EACH_PAGE:
            break
        before, control = tab.url, next(islice(cycle(reversed(controls)), turn, None))
        move(control, turn // len(controls))
        wait = milliseconds(tab)
        if not wait_for_jobs(tab) and tab.url != before and wait:
            waits.append(wait)
    return waits


def page_rows(tab: Page, everything: list[float]) -> Iterator[list[object]]:
    links = tab.get_by_test_id("stSidebarNavLink")
    visit(tab, "/glossary")
    for page in course.PAGES:
        changes = []
        for title in (page.title, "Start here" if page.name == "glossary" else "Glossary") * 2:
            links.filter(has_text=title).click()
            changes.append(milliseconds(tab))
            wait_for_jobs(tab)
        links.filter(has_text=page.title).click()
        waits = control_waits(settle(tab))
        everything += waits
        spread = np.percentile(waits, [50, 95]).round().astype(int) if waits else ["", ""]
        yield [page.address, round(changes[0]), round(changes[2]), len(waits), *spread]
    yield ["All", "", "", len(everything), *np.percentile(everything, [50, 95]).round().astype(int)]


def frames_a_second(tab: Page) -> float:
    visit(tab, "/playground").evaluate("frameTimes.length = 0")
    tab.wait_for_timeout(3000)
    times = tab.evaluate("frameTimes")
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def map_seconds(tab: Page, data: str) -> list[str]:
    """After a move that makes every run new: the first cell, and the whole map."""
    wait_for_jobs(visit(tab, f"/hyperparameters?data={data}"))
    tab.get_by_role("slider", name="Data seed").press("ArrowRight")
    return [f"{seconds:.1f} s" for seconds in tab.evaluate(MAP_STAGES)]


def own_list_milliseconds(tab: Page) -> float:
    """From picking one more film to the new list."""
    picker = visit(tab, "/recommender?view=me").locator("[data-testid=stMultiSelect] input").first
    waits = []
    for title in ("Fargo", "Alien", "Amadeus", "Casablanca", "Heat"):
        picker.fill(title)
        settle(tab).get_by_role("option", name=title).first.click()
        waits.append(milliseconds(tab))
    return float(np.median(waits))


def main() -> None:
    with chromium() as browser:
        tab = browser.new_page(viewport=LAPTOP)
        start = time.perf_counter()
        with serve() as url:
            tab.goto(url, wait_until="commit")
            for part, selector in {"controls": CONTROLS, "pictures": ".main-svg"}.items():
                tab.wait_for_function("s => document.querySelector(s)", arg=selector, polling=20)
                print(f"Command to the home page's {part}: {time.perf_counter() - start:.1f} s")
            tab = browser.new_context(base_url=url, viewport=LAPTOP).new_page()
            tab.add_init_script(STOPWATCH)
            wait_for_warm_up(the_server())
            print(f"Command to the end of the warm-up: {time.perf_counter() - start:.0f} s")
            header = ["Page", "First visit", "Next visit", "Moves", "Median", "95th percentile"]
            print_table("Milliseconds to the new picture", header, page_rows(tab, []))
            print(f"\nPlayback: {frames_a_second(tab):.0f} frames/s")
            print(f"A list for picked films: {own_list_milliseconds(tab):.0f} ms")
            maps = ([data, *map_seconds(tab, data)] for data in ("planted", "movielens"))
            print_table("A new map", ["Data", "First cell", "Whole map"], maps)
