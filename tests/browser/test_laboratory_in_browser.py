from playwright.sync_api import expect

from tests.browser.driver import problems, settle

PATIENT = {"timeout": 60_000}
WATCH_FRAMES = "window.drawn = []; addEventListener('fm-frame', event => drawn.push(event.detail))"


def pictures(tab):
    canvases = tab.locator(".vectors canvas, .predicted canvas, .loss canvas")
    return canvases.evaluate_all("all => all.map(canvas => canvas.toDataURL())")


def test_the_player(tab):
    crashes = []
    tab.on("pageerror", lambda error: crashes.append(error))
    tab.add_init_script(WATCH_FRAMES)
    tab.goto("/playground")
    player, timeline = tab.locator(".player"), tab.get_by_label("Timeline")

    def at_epoch(epoch):
        expect(player).to_have_attribute("data-epoch", str(epoch))
        expect(player).to_have_attribute("data-playing", "false")
        return pictures(tab)

    tab.wait_for_function("drawn.some(frame => frame.playing && frame.epoch > 0)", **PATIENT)
    tab.get_by_label("Rewind").click()
    untrained = at_epoch(0)
    tab.get_by_label("Step forward").click()
    assert all(a != b for a, b in zip(untrained, at_epoch(1), strict=True))
    tab.get_by_label("Step back").press("Enter")
    assert at_epoch(0) == untrained

    tab.get_by_label("Play", exact=True).click()
    tab.get_by_label("Pause").click()
    expect(player).to_have_attribute("data-playing", "false")
    n_frames = tab.evaluate("drawn.length")
    tab.wait_for_timeout(200)
    assert tab.evaluate("drawn.length") == n_frames

    timeline.click()  # in the middle
    at_epoch(50)
    timeline.press("ArrowRight")
    at_epoch(51)
    assert "Epoch 51: training 0." in tab.locator(".loss canvas").get_attribute("aria-label")
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        tab.locator(".grids").press(key)
    expect(tab.locator(".reading")).to_contain_text("U2–I2–C1")

    tab.get_by_role("button", name="Pin").click()  # the same run, so it stays where it is
    expect(tab.get_by_role("button", name="Unpin")).to_be_visible(**PATIENT)
    at_epoch(51)

    def first_frame_after(action):
        old = player.get_attribute("data-run")
        tab.evaluate("drawn = []")
        action()
        frame = tab.wait_for_function("old => drawn.find(f => f.run != old)", arg=old, **PATIENT)
        return frame.json_value()["epoch"], frame.json_value()["playing"]

    assert first_frame_after(tab.get_by_role("button", name="Train on").click) == (100, True)
    k = tab.get_by_role("slider", name="Factors, k")
    assert first_frame_after(lambda: k.press("ArrowRight")) == (0, True)
    assert not crashes and not problems(tab)


def test_a_clicked_cell_opens_in_the_playground(tab):
    tab.goto("/hyperparameters?epochs=5&seeds=2")
    expect(tab.get_by_text("Cells that beat Gibbs")).to_be_visible(**PATIENT)
    box = settle(tab).locator(".js-plotly-plot").first.locator(".point").nth(15).bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.get_by_text("k = 64, λ = 0.001: validation")).to_be_visible(**PATIENT)
    settle(tab).get_by_role("link", name="Watch it train").click()
    expect(tab.locator(".player[data-run]")).to_be_visible(**PATIENT)
    assert "k=64" in tab.url and "l2=0.001" in tab.url and not problems(tab)
