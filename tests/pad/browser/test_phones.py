import pytest
from playwright.sync_api import expect

from sbsr.demo import CHAIR
from tests.pad.browser.reading import LINE, button, heading, names, settled
from tests.pad.driving import on_screen

TOO_SMALL = """() => [...document.querySelectorAll("button, a, select, input, summary")]
    .map((control) => [control.id || control.textContent, control.getBoundingClientRect()])
    .filter(([, { width, height }]) => width && Math.min(width, height) < 43.9)
    .map(([name]) => name)"""


def touch(page, canvas, strokes):
    device = page.context.new_cdp_session(page)
    for stroke in on_screen(page, canvas, strokes):
        for kind, (x, y) in zip(["touchStart"] + ["touchMove"] * len(stroke), stroke.tolist(), strict=False):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize(("width", "height"), [(360, 640), (640, 360)])
def test_a_finger_draws_and_reaches_everything(visit, address, width, height):
    page = visit(address, viewport={"width": width, "height": height}, is_mobile=True, has_touch=True)

    def check(*in_sight):
        for selector in in_sight:
            expect(page.locator(selector).first).to_be_in_viewport(ratio=0.99)
        assert page.evaluate(TOO_SMALL) == []
        assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [width, 0]

    check("#desk", "#models .picture")
    touch(page, "#sheet", CHAIR)
    assert settled(page)[0].startswith("chair")
    check("#desk", "#hits .picture")
    button(page, "3D board").tap()
    touch(page, "#stage", [LINE])
    expect(heading(page)).to_have_text("Closest to your 3D sketch")
    settled(page)
    check("#desk", "#voice", "#hits .picture")

    page.locator("#hits .picture").first.tap(position={"x": 50, "y": 50})
    expect(button(page, "Upright")).to_be_visible()
    check("#close", "#like", "#download", "#upright")
    page.touchscreen.tap(3, 3)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(names(page).first).to_be_visible()
