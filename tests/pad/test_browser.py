"""The page in headless Chromium, against a real `sbsr serve`."""

import json
import os
import re
import signal
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from sbsr.demo import CHAIR
from tests.pad.driving import chromium, draw, launch_chromium, on_screen, press_along, server
from tests.showroom import MARKUP

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

LINE = [(20, 50), (90, 50)]
SEND_FILE = """([type, name, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name));
    const options = { dataTransfer: data, clipboardData: data, bubbles: true };
    document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""
# A camera that shows a green picture, and a hand that circles in front of it.
WITH_CAMERA = """
import contextlib, itertools, sys, time, numpy as np, sbsr, sbsr.pad
from sbsr.board import Frame, Joint
class Sensor(contextlib.AbstractContextManager):
    def __iter__(self):
        for t in itertools.count(0, 0.1):
            time.sleep(0.1)
            hand = Joint([0.3 * np.cos(2 * t), 0.3 * np.sin(2 * t), 2])
            yield Frame(t, None, hand, np.full((108, 192, 3), (0, 200, 0), np.uint8))
    def to_picture(self, points):
        return (96, 54) + (106, -106) * (points[:, :2] + (0.05, 0)) / points[:, 2:]
    def __exit__(self, *error):
        pass
sbsr.pad.serve(sbsr.Index.open(sys.argv[2]), port=0, camera=Sensor)
"""


@pytest.fixture(scope="module")
def launch():
    with playwright.sync_playwright() as driver:
        if not Path(chromium(driver)).exists():
            pytest.skip("needs Chromium: install it, or run 'playwright install chromium'")
        yield partial(launch_chromium, driver)


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture(scope="module")
def address(demo):
    with server(demo.index) as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, an alert or a request to another site."""
    contexts, faults = [], []

    def open_page(address, browser=browser, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page, site = contexts[-1].new_page(), address.partition("?")[0]
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: site in request.url or faults.append(request))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, address):
    return visit(address)


def names(page):
    return page.locator("#hits .name")


def settled(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return names(page).all_text_contents()


def searched_strokes(page, action):
    settled(page)
    with page.expect_request("**/api/search?") as request:
        action()
    return request.value.post_data_json["strokes"]


def until_pixels(page, canvas, test):
    """Wait until over a hundred of a canvas's pixels pass a test of r, g, b and a."""
    page.wait_for_function(
        f"""() => {{
            const canvas = document.querySelector("{canvas}");
            const data = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
            const passes = (r, g, b, a) => {test};
            let count = 0;
            for (let i = 0; i < data.length; i += 4)
                count += passes(data[i], data[i + 1], data[i + 2], data[i + 3]);
            return count > 100;
        }}""",
        polling=500,
    )


def test_draw_a_chair_and_get_chairs(page):
    expect(page.get_by_text("Models appear here as you draw")).to_be_visible()
    draw(page, CHAIR)
    found = settled(page)
    assert [name[:5] for name in found[:3]] == ["chair"] * 3
    expect(page.locator("#hits img").first).to_have_attribute("src", re.compile("^blob:"))  # Turned.
    page.get_by_role("button", name="Show more").click()
    expect(names(page)).to_have_count(2 * len(found))
    assert settled(page)[: len(found)] == found


def test_results_come_before_the_stroke_ends(page):
    press_along(page, *on_screen(page, "#sheet", [LINE]))
    expect(names(page).first).to_be_visible()


def test_a_late_answer_never_replaces_a_newer_one(page):
    held = []
    page.route("**/api/search?", lambda route: route.fallback() if held else held.append(route))
    draw(page, CHAIR)
    chairs = settled(page)
    with page.expect_event("requestfinished", lambda request: request == held[0].request):
        held[0].fulfill(json={"hits": [], "more": False})
    page.wait_for_timeout(100)
    assert settled(page) == chairs != []


def test_erase_undo_redo_and_clear_by_their_keys(page):
    draw(page, [LINE])
    page.keyboard.press("e")
    assert len(searched_strokes(page, lambda: draw(page, [[(55, 50)]]))) == 2
    assert len(searched_strokes(page, lambda: page.keyboard.press("Control+z"))) == 1
    assert len(searched_strokes(page, lambda: page.keyboard.press("Control+Shift+Z"))) == 2
    page.keyboard.press("Delete")
    expect(page.get_by_text("Draw what you are looking for")).to_be_visible()
    expect(names(page)).to_have_count(0)
    assert len(searched_strokes(page, lambda: page.keyboard.press("Control+z"))) == 2


def test_the_keyboard_alone_draws_and_opens_a_result(page):
    page.locator("#sheet").focus()
    for key in ["Space", *["ArrowRight"] * 4, *["ArrowDown"] * 4]:
        page.keyboard.press(key)
    (stroke,) = searched_strokes(page, lambda: page.keyboard.press("Space"))
    assert (stroke[0], stroke[-1]) == ([500, 500], [600, 600])
    second = settled(page)[1]
    for key in [*["Tab"] * 5, "ArrowRight", "Enter"]:  # Past pen, eraser, undo and clear.
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name=second)).to_be_visible()


def test_a_finger_draws_on_a_phone(visit, address):
    page = visit(address, viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True)
    touch = page.context.new_cdp_session(page)
    for stroke in on_screen(page, "#sheet", CHAIR):
        for kind, (x, y) in zip(["touchStart"] + ["touchMove"] * len(stroke), stroke.tolist(), strict=False):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(names(page).first).to_contain_text("chair")
    expect(page.locator("#hits img").first).to_be_in_viewport()
    assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [360, 0]


def test_drop_a_mesh_and_paste_a_picture(page, models, chair):
    page.evaluate(SEND_FILE, ["drop", "my.stl", list((models / "table/table-2.stl").read_bytes())])
    expect(names(page).first).to_have_text("table-2.stl")
    expect(page.locator("#example-picture")).to_be_visible()
    page.evaluate(SEND_FILE, ["paste", "image.png", list(chair.read_bytes())])
    expect(names(page).first).to_contain_text("chair")
    page.evaluate(SEND_FILE, ["drop", MARKUP, list(b"solid")])
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    expect(page.get_by_text("Draw what you are looking for")).to_be_visible()


def test_the_preview_orbits_copies_downloads_and_finds_more(visit, address, chair, demo):
    page, best = visit(address, permissions=["clipboard-read", "clipboard-write"]), demo.hits[0].path
    page.set_input_files("#file", chair)
    names(page).first.click()
    orbit = page.locator("#orbit")
    before = orbit.screenshot()
    draw(page, [LINE], "#orbit")
    assert orbit.screenshot() != before
    page.get_by_role("button", name="Copy path").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == str(best)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == best.read_bytes()
    page.get_by_role("button", name="More like this").click()
    expect(page.locator("#summary")).to_have_text(f"Closest to {best.name}")
    assert best.name not in settled(page)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the name")
def test_a_name_stays_text_behind_a_token_and_the_page_follows_the_server(visit, small_index, models):
    index = small_index(MARKUP)
    with server(index.path, env=os.environ | {"SBSR_TOKEN": "a-token-of-some-length"}) as (address, process):
        page = visit(address)
        assert "token" in address and "token" not in page.url
        draw(page, [LINE])
        expect(names(page)).to_have_text([MARKUP])
        names(page).click()
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        assert not page.locator("img[src=x]").count()
        page.keyboard.press("Escape")

        index.add(models / "mug/mug-1.stl")
        expect(names(page)).to_have_count(2)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    draw(page, [LINE])
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def open_board(page):
    page.get_by_role("button", name="3D board").click()
    return lambda name: page.locator("#board").get_by_role("button", name=name, exact=True)


def test_the_mouse_draws_on_both_planes(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    button = open_board(page)
    button("Search").click()
    expect(page.locator("#board-status")).to_contain_text("blank")
    draw(page, [LINE], "#stage")
    button("Side").click()
    expect(button("Side")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Depth").fill("0.5")
    draw(page, [LINE], "#stage")
    expect(names(page)).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#summary")).to_contain_text("Results 11")
    front, side = (np.array(order["stroke"]) for order in map(json.loads, sent) if "stroke" in order)
    assert np.sign(front[-1] - front[0]).tolist() == [1, 0, 0] and not front[:, 2].any()
    assert np.sign(side[-1] - side[0]).tolist() == [0, 0, -1] and (side[:, 0] > 0).all()

    button("Reset").click()
    expect(page.get_by_text("Draw in space")).to_be_visible()
    expect(names(page)).to_have_count(0)
    button("Undo the reset").click()
    until_pixels(page, "#stage", "a > 0")


def test_replay_a_kinect_recording_and_search(page, data):
    button = open_board(page)
    page.set_input_files("#recording", data / "air/kinect-v2/Ges03_drawlines.csv")
    expect(button("Pause")).to_be_enabled()
    expect(button("Resume")).to_be_disabled()  # The recording has ended.
    until_pixels(page, "#stage", "a > 0")
    button("Search").click()
    expect(names(page)).to_have_count(10)


def test_the_trail_is_drawn_over_the_camera_picture(visit, demo):
    with server(demo.index, program=("-u", "-c", WITH_CAMERA)) as (address, _):
        page, rival = visit(address), visit(address)
        button = open_board(page)
        button("Kinect").click()
        until_pixels(page, "#stage", "g > 150 && r < 50")
        button("Start").click()
        until_pixels(page, "#stage", "g < 50 && a === 255")
        button("Left").click()
        expect(page.locator("#board-status")).to_contain_text("Looking for your left hand")
        button("Search").click()
        expect(names(page)).to_have_count(10)

        kinect = open_board(rival)("Kinect")
        kinect.click()
        expect(rival.locator("#board-status")).to_contain_text("Another page is using the camera")
        page.get_by_role("button", name="2D sketch").click()
        kinect.click()
        until_pixels(rival, "#stage", "g > 150 && r < 50")


def test_a_spoken_word_switches_hands(launch, visit, address, data, tmp_path):
    pytest.importorskip("pocketsphinx")
    from scipy.io import wavfile

    words = [wavfile.read(path)[1] for path in sorted((data / "air/speech/left").glob("*.wav"))[:5]]
    wavfile.write(tmp_path / "left.wav", 16_000, np.concatenate([np.pad(word, 8000) for word in words]))
    microphone = (
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path}/left.wav",
    )
    page = visit(address, launch(*microphone), permissions=["microphone"])
    button = open_board(page)
    button("Voice").click()
    expect(button("Left")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#board-status")).to_contain_text("Heard “left”")


def test_a_semantic_index_has_a_text_box(visit, page, built):
    expect(page.locator("#about")).to_contain_text("models")
    expect(page.locator("#words")).to_be_hidden()
    with server(built("semantic").path) as (address, _):
        page = visit(address)
        page.locator("#words").press_sequentially("pipe")  # Its letters are also shortcuts.
        expect(page.locator("#summary")).to_have_text("Closest to “pipe”")
        expect(page.locator("#hits li")).to_have_count(6)
        page.close()
