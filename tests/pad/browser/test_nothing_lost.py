import json
import os
import signal
import sys

import pytest
import trimesh
from playwright.sync_api import expect

from tests.pad.browser.reading import LINE, SEARCH, UPRIGHT, button, drawn, heading, names, settled, until
from tests.pad.driving import draw, on_screen, server
from tests.showroom import MARKUP

PASTE = """(bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def drop(page, *paths):
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    device = page.context.new_cdp_session(page)
    for kind in "dragEnter", "dragOver", "dragOver", "drop":
        device.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})


def test_drawings_and_their_histories_outlive_the_page(page, address):
    draw(page, [LINE, UPRIGHT])
    page.keyboard.press("Control+z")
    button(page, "3D board").click()
    draw(page, [LINE, UPRIGHT], "#stage")
    page.fill("#words", "table")
    found, paper, board = settled(page), drawn(page), drawn(page, "board")

    page.reload()
    assert (settled(page), drawn(page), drawn(page, "board")) == (found, paper, board)
    expect(page.locator("#words")).to_have_value("table")
    page.go_back()
    page.go_back()
    assert page.url == "about:blank"
    page.go_forward()
    button(page, "Redo").click()
    assert len(drawn(page)) == 2 and drawn(page, "board") == board

    other = page.context.new_page()  # It opens on the library, with the last drawing one undo away.
    other.goto(address)
    expect(heading(other)).to_have_text("All models")
    button(other, "Undo").click()
    assert drawn(other)[0] == paper[0]


def test_back_returns_to_the_same_results_scroll_position_and_focus(page):
    draw(page, [LINE, UPRIGHT])
    button(page, "Show more").click()
    expect(names(page)).to_have_count(48)
    found, card = settled(page), page.locator("#hits .open").nth(40)
    card.scroll_into_view_if_needed()
    scroll = page.evaluate("scrollY")
    for follow in False, True:
        card.click()
        expect(page.get_by_role("dialog")).to_be_visible()
        if follow:
            button(page, "More like this").click()
            expect(heading(page)).to_have_text(f"Closest to {found[40].replace(' ', '_')}.stl")
            expect(page.locator("#hits .open:focus")).to_be_in_viewport()
        page.go_back()
        expect(card).to_be_focused()
        assert (settled(page), page.evaluate("scrollY")) == (found, scroll) and scroll > 0
    page.reload()
    until(page, f"scrollY === {scroll}")


def test_a_file_that_cannot_be_used_is_explained_and_costs_nothing(page, models, chair, tmp_path):
    scene = trimesh.load(models / "mug/mug-2.stl").scene()
    for name, data in trimesh.exchange.gltf.export_gltf(scene, merge_buffers=True).items():
        (tmp_path / name).write_bytes(data)
    gltf = tmp_path / "model.gltf"
    buffer = tmp_path / json.loads(gltf.read_text())["buffers"][0]["uri"]
    drop(page, buffer, gltf)
    expect(heading(page)).to_have_text("Closest to model.gltf")
    found = settled(page)
    assert found[0] == "mug-2"
    expect(page.locator("#example-picture")).to_be_visible()

    (tmp_path / "robot.blend").write_bytes(b"BLENDER-v402")
    for path, message in [
        (tmp_path / "robot.blend", "from Blender"),
        (models, "is a folder"),
        (gltf, f"keeps its shape in {buffer.name}"),
    ]:
        drop(page, path)
        expect(page.get_by_role("alert")).to_contain_text(message)
        assert settled(page) == found

    gltf.write_text("changed since")
    button(page, "Show more").click()
    expect(names(page)).to_have_count(48)
    page.evaluate(PASTE, list(chair.read_bytes()))
    expect(names(page).first).to_contain_text("chair")
    page.keyboard.press("Escape")
    expect(heading(page)).to_have_text("Closest to model.gltf")


def test_an_outage_keeps_the_list_and_leaves_no_trace(page):
    page.route("**/api/{thumbnail,picture}?*", lambda route: route.abort())
    draw(page, [UPRIGHT])
    found = settled(page)
    until(page, "document.querySelector('#hits img.broken')")
    page.route("**/api/{info,search}", lambda route: route.abort())
    button(page, "Show more").click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.locator("#about")).to_have_text("Not connected")
    assert settled(page) == found

    page.unroute_all()
    expect(names(page)).to_have_count(2 * len(found))
    expect(page.get_by_role("alert")).to_be_hidden()
    until(page, "[...document.querySelectorAll('#hits img')].every((image) => image.naturalWidth)")
    expect(page.locator("img.broken")).to_have_count(0)


def test_the_preview(visit, address, chair, demo):
    page, best = visit(address, permissions=["clipboard-read", "clipboard-write"]), demo.hits[0].path
    page.set_input_files("#file", chair)
    expect(heading(page)).to_have_text("Closest to chair.png")
    names(page).first.dblclick()
    expect(page.locator("#preview-note")).to_have_text("Drag to turn")
    expect(page.locator("#preview-folder")).to_have_text("chair")

    button(page, "Upright").click()
    orbit = page.locator("#orbit")
    look = lambda: page.screenshot(clip=orbit.bounding_box() | {"height": 400})  # noqa: E731
    upright = look()
    for change in lambda: draw(page, [[(50, 50), (130, 10)]], "#orbit"), button(page, "Zoom in").click:
        change()
        assert look() != upright
        button(page, "Upright").click()
        assert look() == upright

    button(page, "Copy path").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == str(best)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == best.read_bytes()

    tab = on_screen(page, "#board-tab", [[(55, 20)]])[0][0]
    page.mouse.dblclick(*tab)  # It closes the preview, and does not press what lies beneath.
    expect(page.get_by_role("dialog")).to_be_hidden()
    until(page, "document.activeElement.matches('.open')")
    expect(button(page, "2D sketch")).to_have_attribute("aria-pressed", "true")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the name")
def test_a_name_stays_text_behind_a_token_and_a_drawing_outlives_the_server(visit, small_index, models):
    index = small_index(MARKUP)
    env = os.environ | {"SBSR_TOKEN": "a-token-of-some-length"}
    with server(index.path, env=env) as (address, process):
        page = visit(address)
        assert "token" in address and "token" not in page.url
        expect(names(page)).to_have_text([MARKUP.removesuffix(".stl")])
        names(page).click()
        expect(page.get_by_role("heading", name=MARKUP.removesuffix(".stl"))).to_be_visible()
        assert not page.locator("img[src=x]").count()
        page.keyboard.press("Escape")
        index.add(models / "mug/mug-1.stl")
        expect(names(page)).to_have_count(2)
        button(page, "3D board").click()
        draw(page, [LINE], "#stage")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    draw(page, [UPRIGHT], "#stage")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    with (
        page.expect_response(SEARCH) as answer,
        server(index.path, env=env, port=page.evaluate("location.port")),
    ):
        expect(page.get_by_role("alert")).to_be_hidden()
    assert len(answer.value.request.post_data_json["strokes3d"]) == 2
