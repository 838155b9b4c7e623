"""Make the pictures in this folder from a fresh demo: python -m docs.images.make"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from sbsr import demo
from tests.pad.driving import draw, launch_chromium, server

HERE = Path(__file__).parent

with TemporaryDirectory() as folder, sync_playwright() as driver:
    made = demo.run(folder)
    shutil.copy(made.sheet, HERE / "sheet.png")
    with server(made.index) as (address, _):
        page = launch_chromium(driver).new_page(viewport={"width": 1280, "height": 720})
        page.goto(address)
        draw(page, demo.drawn_chair())
        page.wait_for_selector("[aria-busy=false] li:nth-child(16) img[src^='blob:']", timeout=120_000)
        page.screenshot(path=HERE / "pad.png")
