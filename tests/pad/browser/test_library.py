import os
import shutil

import pytest
import trimesh
from playwright.sync_api import expect

from tests.pad.browser.reading import LINE, altered, button, heading, names, searched, settled, until
from tests.pad.driving import draw, server


def test_it_opens_on_the_library_and_narrows_it(page, demo):
    expect(page.locator("#total")).to_have_text(str(demo.models))
    by_name = settled(page)
    assert by_name == sorted(by_name)
    page.select_option("#order", "likeness")
    assert settled(page) != by_name
    page.locator("#folders").get_by_role("button", name="chair").click()
    expect(heading(page)).to_have_text("All models, in chair")
    assert sorted(settled(page)) == [f"chair-{number}" for number in range(1, 6)]

    draw(page, [LINE])
    button(page, "Size").click()
    page.get_by_label("At most").fill("9000")
    body = searched(page, lambda: page.fill("#words", "chair"))
    assert (body["text"], body["size"], body["folder"]) == ("chair", [None, 9000], ["chair"])
    expect(heading(page)).to_have_text("Closest to your drawing and “chair”, ≤ 9,000 mm, in chair")
    page.get_by_label("At most").fill("0.0001")
    expect(page.get_by_text("Nothing found with these filters")).to_be_visible()
    button(page, "Show all").click()
    expect(page.locator("#total")).to_have_text(str(demo.models))
    expect(page.locator("#words")).to_have_value("")


def test_words_find_models_on_both_tabs_and_nonsense_finds_nothing_close(page):
    page.locator("#words").press_sequentially("airplane")  # Some of its letters are also shortcuts.
    expect(heading(page)).to_have_text("Closest to “airplane”")
    assert settled(page)[0].startswith("airplane")
    expect(page.locator("#hits > li").first).to_contain_class("card")
    button(page, "3D board").click()
    page.fill("#words", "asdfgh")
    expect(page.get_by_text("Nothing close", exact=True)).to_be_visible()
    expect(page.locator("#hits .card:not(.weak)")).to_have_count(0)


@pytest.mark.parametrize("total", [100_000, pytest.param(2_000_000, marks=pytest.mark.slow)])
def test_a_huge_library_is_fetched_and_laid_out_only_where_it_is_seen(visit, address, total):
    asked = []

    def answer(route):
        body = route.request.post_data_json
        model = route.fetch(post_data=body | {"start": 0, "count": 1}, timeout=0).json()["models"][0]
        numbers = range(body["start"], min(total, body["start"] + body["count"]))
        asked.append(body["start"])
        models = [model | {"id": str(number), "title": str(number)} for number in numbers]
        route.fulfill(json={"total": total, "models": models})

    page = visit(address, lambda page: page.route("**/api/models", answer))
    expect(names(page).first).to_have_text("0")
    last = page.locator(f".card[data-id='{total - 1}'] .name")
    page.evaluate("scrollTo(0, 1e9)")
    expect(last).to_be_attached()
    page.wait_for_load_state("networkidle")  # The page may grow as its other parts arrive.
    page.evaluate("scrollTo(0, 1e9)")
    expect(last).to_be_in_viewport()
    page.reload()
    expect(last).to_be_in_viewport()
    assert page.locator(".card").count() < 100 and len(asked) < 8
    last.click()
    button(page, "Next model").click()
    page.keyboard.press("Escape")
    expect(last).to_be_in_viewport()


def test_a_folder_is_indexed_followed_and_its_copies_shown(visit, models, tmp_path):
    folder = tmp_path / "parts"
    (folder / "old").mkdir(parents=True)
    mug = trimesh.load(models / "mug/mug-1.stl")
    mug.export(folder / "big_mug.stl")
    mug.export(folder / "old/big_mug.obj")
    mug.apply_scale(0.5).export(folder / "small.stl")
    (folder / "broken.stl").write_text("solid")
    before = sorted(folder.rglob("*"))
    cache = {name: str(tmp_path / "home") for name in ("XDG_CACHE_HOME", "HOME")}
    with server(folder, env=os.environ | cache) as (address, _):
        page = visit(address)
        expect(page.locator("#about")).to_have_text("parts · 3 models")
        expect(page.get_by_text("1 file could not be read")).to_be_visible()
        expect(page.locator(".card .badge")).to_have_text(["2 copies"])
        names(page).click()
        expect(page.locator("#copy-list li")).to_have_count(2)
        page.keyboard.press("Escape")

        button(page, "Duplicates").click()
        expect(page.locator("#groups .card")).to_have_count(3)
        width = lambda name: page.locator(f"#groups [data-id$='{name}'] img").bounding_box()["width"]  # noqa: E731
        assert width("big_mug.stl") == pytest.approx(width("big_mug.obj"), rel=0.01)
        assert width("big_mug.stl") == pytest.approx(2 * width("small.stl"), rel=0.01)
        assert sorted(folder.rglob("*")) == before

        page.go_back()
        shutil.copy(models / "chair/chair-1.stl", folder / "seat.stl")
        (folder / "small.stl").unlink()
        expect(names(page)).to_have_text(["big mug", "seat"])
        expect(page.locator(".card .badge").first).to_have_text("1 copy")


def test_a_scan_shows_its_progress(visit, address):
    scan = {"progress": {"done": 1200, "total": 4800}, "unread": 0, "examples": [], "problem": None}
    page = visit(address, lambda page: altered(page, "**/api/info", lambda about: about | {"scan": scan}))
    expect(page.get_by_text("Read 1,200 of 4,800 files")).to_be_visible()
    until(page, "document.getElementById('scan-bar').position === 0.25")
    scan["progress"] = None
    expect(page.locator("#scan")).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")
