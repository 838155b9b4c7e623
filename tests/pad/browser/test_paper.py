import re

import numpy as np
from playwright.sync_api import expect

from sbsr.demo import CHAIR
from tests.pad.browser.reading import (
    LINE,
    SEARCH,
    UPRIGHT,
    button,
    drawn,
    heading,
    names,
    searched,
    settled,
    until,
)
from tests.pad.driving import draw, on_screen, press_along


def test_draw_a_chair_and_get_chairs(page):
    draw(page, CHAIR)
    found = settled(page)
    assert [name[:5] for name in found[:3]] == ["chair"] * 3
    expect(heading(page)).to_have_text("Closest to your drawing")
    expect(page.locator("#hits img").first).to_have_attribute("src", re.compile("^blob:"))  # Turned.

    button(page, "Show more").click()
    expect(names(page)).to_have_count(2 * len(found))
    expect(page.locator("#hits .open:focus .name")).to_have_count(1)
    assert page.locator("#hits .open:focus .name").text_content() not in found
    page.keyboard.press("Backspace")
    assert len(drawn(page)) == len(CHAIR) and page.evaluate("scrollY") > 0

    press_along(page, *on_screen(page, "#sheet", [LINE]))  # The list follows a stroke before it ends.
    expect(names(page)).to_have_count(len(found))
    until(page, "scrollY === 0")


def test_a_late_answer_never_replaces_a_newer_one(page):
    held = []
    page.route(SEARCH, lambda route: route.fallback() if held else held.append(route))
    draw(page, [LINE, UPRIGHT])
    newer = settled(page)
    page.evaluate("""() => {
        const json = Response.prototype.json;
        Response.prototype.json = async function () {
            const body = await json.call(this);
            if (body.late) setTimeout(() => (window.delivered = true));
            return body;
        };
    }""")
    held[0].fulfill(json={"hits": [], "more": False, "late": True})
    until(page, "window.delivered")
    assert settled(page) == newer != []


def test_erasing_history_and_the_edge(page):
    draw(page, [LINE])
    page.keyboard.press("e")
    draw(page, [[(55, 50)]])
    for key, count in [("Shift", 2), ("Control+z", 1), ("Control+Shift+Z", 2), ("Delete", 0)]:
        page.keyboard.press(key)
        assert len(drawn(page)) == count
    expect(heading(page)).to_have_text("All models")

    draw(page, [[(50, 20), (150, 20), (150, 80), (50, 80)]])
    out, back = searched(page, lambda: page.fill("#words", "x"))["strokes"]
    assert out[-1][0] == 1000 and np.max(out + back) == 1000
    button(page, "Undo").click()
    assert drawn(page) == []


def test_the_keyboard_alone_draws_straight_lines_and_opens_a_result(page):
    page.locator("#sheet").focus()
    for key in ["Space", *["ArrowRight", "ArrowUp"] * 3, "Space", *["ArrowDown"] * 4, "Enter"]:
        page.keyboard.press(key)
    (stroke,) = drawn(page)
    corner = stroke.index([650, 350])
    np.testing.assert_allclose(np.sum(stroke[:corner], axis=1), 1000, atol=0.2)
    assert (stroke[0], stroke[-1]) == ([500, 500], [650, 550])
    second = settled(page)[1]
    page.locator("#hits .open").first.focus()
    for key in "ArrowRight", "ArrowDown", "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name=second)).to_be_visible()


def test_a_stylus_overrules_the_palm_and_its_back_erases(visit, address):
    page = visit(address, has_touch=True)
    device = page.context.new_cdp_session(page)
    line, palm = (stroke.tolist() for stroke in on_screen(page, "#sheet", [LINE, [(90, 95)]]))
    device.send(
        "Input.dispatchTouchEvent",
        {"type": "touchStart", "touchPoints": [dict(zip("xy", palm[0], strict=True))]},
    )
    for kind, (x, y) in zip(("mousePressed", "mouseMoved", "mouseReleased"), [*line, line[1]], strict=True):
        buttons = int(kind != "mouseReleased")
        tip = {"pointerType": "pen", "button": "left", "buttons": buttons, "force": 0.5 * buttons}
        device.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y} | tip)
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    (stroke,) = drawn(page)
    assert len({y for _, y in stroke}) == 1

    # DevTools cannot send the eraser button, so the page makes the events that the standard gives.
    (x, y) = np.mean(line, axis=0)
    back = {"pointerType": "pen", "pointerId": 1, "button": 5, "clientX": x, "clientY": y}
    page.dispatch_event("#sheet", "pointerdown", back | {"buttons": 32})
    page.dispatch_event("#sheet", "pointerup", back)
    assert len(drawn(page)) == 2
    expect(button(page, "Pen")).to_have_attribute("aria-pressed", "true")
