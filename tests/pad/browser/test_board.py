import numpy as np
import pytest
from playwright.sync_api import expect

from tests.pad.browser.reading import (
    LINE,
    SEARCH,
    UPRIGHT,
    altered,
    button,
    drawn,
    heading,
    names,
    settled,
    until_pixels,
)
from tests.pad.driving import WITH_CAMERA, draw, server


def recording(folder, name, reach):
    """A third of a second in which the right hand moves from the middle of a room along x."""
    rows = [f"{step * 333_333}" + f",{reach * step / 10},0,2,2" * 25 + "\n" for step in range(11)]
    (folder / name).write_text("".join(rows))
    return folder / name


def test_strokes_land_on_the_chosen_plane_while_a_search_hangs(page):
    button(page, "3D board").click()
    held = []
    page.route(SEARCH, lambda route: held.append(route))
    for plane in "Front", "Side", "Top":
        button(page, plane).click()
        page.get_by_label("Depth").fill("0.5")
        draw(page, [LINE], "#stage")
    front, side, top = map(np.array, drawn(page, "board"))
    assert np.sign(front[-1] - front[0]).tolist() == [1, 0, 0] and (front[:, 2] == 0.2).all()
    assert np.sign(side[-1] - side[0]).tolist() == [0, 0, -1] and (side[:, 0] == 0.2).all()
    assert np.sign(top[-1] - top[0]).tolist() == [1, 0, 0] and (top[:, 1] == 0.2).all()
    assert held
    page.unroute_all()

    page.keyboard.press("Control+z")
    assert len(drawn(page, "board")) == 2
    expect(heading(page)).to_have_text("Closest to your 3D sketch")
    found = settled(page)
    button(page, "Show more").click()
    expect(names(page)).to_have_count(2 * len(found))
    button(page, "Clear").click()
    expect(heading(page)).to_have_text("All models")
    button(page, "Undo").click()
    assert settled(page) == found

    until_pixels(page, "#overview", "r < 50 && a === 255")
    before = page.locator("#overview").screenshot()
    draw(page, [LINE], "#overview")
    assert page.locator("#overview").screenshot() != before


def test_a_replay_takes_the_place_of_the_drawing_and_can_be_undone(page, chair, tmp_path):
    button(page, "3D board").click()
    draw(page, [UPRIGHT], "#stage")
    own = drawn(page, "board")
    expect(button(page, "Left")).to_be_hidden()
    page.get_by_label("Draw with").select_option("Recording")
    expect(page.get_by_label("Depth")).to_be_hidden()
    page.set_input_files("#recording", chair)
    expect(page.get_by_role("alert")).to_contain_text("no Kinect recording")
    assert drawn(page, "board") == own

    def replayed(request):
        return request.url.endswith("search") and request.post_data_json["strokes3d"][0][0][2] > 1

    with page.expect_request(replayed) as request:
        page.set_input_files("#recording", recording(tmp_path, "wave.csv", 0.3))
    assert len(request.value.post_data_json["strokes3d"]) == 1
    until_pixels(page, "#stage", "a > 0")
    expect(button(page, "Play a file…")).to_be_visible()
    for _ in range(2):
        button(page, "Undo").click()
    page.get_by_label("Draw with").select_option("Pen or mouse")
    draw(page, [UPRIGHT], "#stage")
    assert drawn(page, "board") == own + own  # The zoom is as it was.


def test_an_index_without_3d_sketches_says_so_at_once(visit, address):
    flat = {"capabilities": ["sketch", "example"]}
    page = visit(address, lambda page: altered(page, "**/api/info", lambda about: about | flat))
    button(page, "3D board").click()
    expect(page.get_by_text("This index does not take 3D sketches")).to_be_visible()
    expect(page.locator("#stage")).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")


@pytest.mark.slow
def test_the_trail_is_drawn_over_the_camera_picture(visit, demo):
    with server(demo.index, program=("-u", "-c", WITH_CAMERA)) as (address, _):
        page, rival = visit(address), visit(address)
        for each in page, rival:
            button(each, "3D board").click()
        page.get_by_label("Draw with").select_option("Kinect")
        until_pixels(page, "#stage", "g > 150 && r < 50")
        button(page, "Start").click()
        until_pixels(page, "#stage", "g < 50 && a === 255")
        button(page, "Left").click()
        expect(page.locator("#board-status")).to_contain_text("Looking for your left hand")
        expect(heading(page)).to_have_text("Closest to your 3D sketch")

        rival.get_by_label("Draw with").select_option("Kinect")
        expect(rival.get_by_role("alert")).to_contain_text("Another page is using the camera")
        button(page, "2D sketch").click()
        button(rival, "Connect").click()
        until_pixels(rival, "#stage", "g > 150 && r < 50")
