from functools import partial
from pathlib import Path

import pytest

from tests.pad.driving import chromium, launch_chromium, server

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
PATIENCE_MS = 120_000
playwright.expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def launch():
    with playwright.sync_playwright() as driver:
        if not Path(chromium(driver)).exists():
            pytest.skip("needs Chromium: install it, or run 'playwright install chromium'")
        yield partial(launch_chromium, driver)


@pytest.fixture(scope="package")
def browser(launch):
    return launch()


@pytest.fixture(scope="package")
def address(demo):
    with server(demo.index) as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, an alert or a request to another site."""
    contexts, faults = [], []

    def open_page(address, prepare=lambda page: None, browser=browser, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page, site = contexts[-1].new_page(), address.partition("?")[0]
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: site in request.url or faults.append(request))
        prepare(page)
        page.goto(address)
        playwright.expect(page.locator("#about")).to_contain_text("model")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, address):
    return visit(address)
