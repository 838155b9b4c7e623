"""The main jobs once more, in Firefox. Playwright drives only its own build of that, so Selenium does."""

import shutil

import numpy as np
import pytest

from sbsr.demo import CHAIR

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        firefox.set_window_size(1280, 800)
        yield firefox


def test_browse_draw_preview_reload_and_go_back(firefox, address, chair):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def until(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        waiting.WebDriverWait(firefox, 120).until(
            lambda _: text in firefox.execute_script(script, selector), selector
        )

    def draw(canvas, strokes):
        box = firefox.execute_script("return arguments[0].getBoundingClientRect()", find(canvas))
        actions = webdriver.ActionChains(firefox, duration=0)
        mouse = actions.w3c_actions.pointer_action
        for stroke in strokes:
            first, *rest = np.array(stroke) / 110 * box["width"] + (box["x"], box["y"])
            mouse.move_to_location(*first).pointer_down()
            for point in rest:
                mouse.move_to_location(*point)
            mouse.pointer_up()
        actions.perform()

    best = "[aria-busy=false] #hits .name"
    firefox.get(address)
    until("#models .name", "airplane")
    firefox.execute_script("scrollTo(0, 1e9)")
    until("#models li:last-child .name", "-5")
    draw("#sheet", CHAIR)
    until(best, "chair")
    firefox.refresh()
    until(best, "chair")
    find("#hits .open").click()
    until("#preview[open] #preview-folder", "chair")
    find("#like").click()
    until("#summary", "Closest to chair")
    firefox.back()
    until("#summary", "Closest to your drawing")
    find("#board-tab").click()
    draw("#stage", CHAIR[:2])
    until("#summary", "Closest to your 3D sketch")
    find("#words").send_keys("mug")
    until(best, "mug")
    find("#file").send_keys(str(chair))
    until("#summary", "Closest to chair.png and “mug”")
