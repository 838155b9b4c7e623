"""The sketch pad's latency in a real browser, and its behaviour under load.

python -m bench.pad INDEX [--browse] [--grow REAL_INDEX] [--clients 16] [--seconds 60]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from sbsr import Index
from sbsr.demo import drawn_chair
from sbsr.methods import build_method
from sbsr.store.records import Record
from sbsr.store.snapshot import latest
from sbsr.store.writer import writing
from tests.pad.driving import launch_chromium, on_screen, press_along, server

# From the pointer's release to the moment that the list holds that stroke's answer, and to the next frame.
STOPWATCH = """() => {
    const results = document.getElementById("results");
    addEventListener("pointerup", ({ timeStamp }) => {
        window.lap = new Promise((resolve) => {
            new MutationObserver((_, observer) => {
                if (results.ariaBusy === "true") return;
                observer.disconnect();
                const elapsed = () => performance.now() - timeStamp, listed = elapsed();
                requestAnimationFrame(() => setTimeout(() => resolve([listed, elapsed()])));
            }).observe(results, { attributeFilter: ["aria-busy"] });
        });
    }, true);
}"""


RENDERED = """() => [...document.querySelectorAll("#hits img")].slice(0, 10)
    .every((image) => image.src.startsWith("blob:") || !image.dataset.picture.includes("picture"))"""
# Scrolls at every frame. For each: the milliseconds since the last, and the empty cards in view.
SCROLL = """async ([frames, pixels]) => {
    const laps = [], frame = () => new Promise(requestAnimationFrame);
    const seen = ({ top, bottom }) => bottom > 0 && top < innerHeight;
    for (let last = await frame(); laps.length < frames; ) {
        const cards = [...document.querySelectorAll("#models [inert]")];
        const blank = cards.filter((card) => seen(card.getBoundingClientRect())).length;
        scrollBy(0, pixels);
        const now = await frame();
        laps.push([now - last, blank]);
        last = now;
    }
    return laps;
}"""
# The milliseconds from a jump to a share of the library until every card there has its picture.
JUMP = """async (share) => {
    const start = performance.now(), frame = () => new Promise(requestAnimationFrame);
    scrollTo(0, share * document.body.scrollHeight);
    await frame();
    const images = () => [...document.querySelectorAll("#models img")];
    while (!images().every((image) => image.complete && image.naturalWidth)) await frame();
    return performance.now() - start;
}"""


def spread(times):
    median, slow = np.percentile(times, [50, 90])
    return f"{median:.1f} ms (median of {len(times)}), {slow:.1f} ms (90th percentile)"


def strokes(page, rounds):
    """Time each stroke of several chairs, each a little different, so that no answer is a remembered one."""
    rng, laps = np.random.default_rng(0), []
    page.evaluate(STOPWATCH)
    for timed in [False] + [True] * rounds:  # A first chair starts the workers and fills the picture caches.
        for stroke in on_screen(page, "#sheet", drawn_chair()):
            press_along(page, stroke[::2] + rng.normal(0, 0.5, 2))
            page.mouse.up()
            lap = page.evaluate("window.lap")
            if timed:
                laps.append(lap)
            else:
                page.wait_for_function(RENDERED, polling=200)
        page.keyboard.press("Delete")
    for name, times in zip(("the updated list", "the frame that shows it"), np.transpose(laps), strict=True):
        print(f"end of stroke to {name}: {spread(times)}")


def browsing(page):
    """Scroll at three screens a second, then jump about as a dragged scroll bar does."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        return {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}[
            "TaskDuration"
        ]

    page.evaluate(JUMP, 0.3)
    before = busy()
    gaps, blanks = np.transpose(page.evaluate(SCROLL, [600, page.viewport_size["height"] // 20]))
    print(f"scrolling: a frame every {spread(gaps)}; {np.mean(blanks > 0):.1%} show an empty card")
    print(f"  the page's CPU time for a frame: {1e3 * (busy() - before) / len(gaps):.1f} ms")
    jumps = [page.evaluate(JUMP, share) for share in np.arange(1, 21) / 21]
    print(f"a jump, until its pictures are there: {spread(jumps)}")
    for order in "size", "date", "likeness":
        start = time.perf_counter()
        page.select_option("#order", order)
        page.wait_for_selector("#results[aria-busy=false]")
        print(f"first ordering by {order}: {time.perf_counter() - start:.2f} s")


def grow(real, path, models):
    """An index that repeats another's models under new names, in folders of 100, none a copy of another."""
    source, rng = latest(real, build_method), np.random.default_rng(0)
    entries = [entry for s in source.segments for entry in s.entries(np.flatnonzero(s.records.live))]
    seeds = list(zip(source.records(), entries, strict=True))
    Index.create(path, source.method)
    with writing(path, build_method) as writer:
        for number in range(models):
            record, entry = seeds[number % len(seeds)]
            name = f"room {number // 5000}/box {number // 100}/{number}_{Path(record.id).name}"
            key = record.columns["copy_key"]
            columns = {**record.columns, "copy_key": key * rng.uniform(0.7, 1.3, key.shape).astype(key.dtype)}
            writer.put(Record(name, columns=columns), entry)
            if writer.staged == 4096:
                writer.commit()


def client(address, seed, deadline):
    """Search with ever new drawings, fetching a thumbnail each time and now and then a fresh picture."""
    rng, chair, seconds, errors = np.random.default_rng(seed), drawn_chair(), [], 0
    with httpx2.Client(base_url=address, timeout=60, trust_env=False) as http:
        while (start := time.monotonic()) < deadline:
            warp = np.eye(2) + rng.normal(0, 0.3, (2, 2))
            strokes = [
                (stroke @ warp).round(1).tolist() for stroke in chair[: rng.integers(1, len(chair) + 1)]
            ]
            try:
                hits = (
                    http.post("api/search", json={"strokes": strokes, "k": 20})
                    .raise_for_status()
                    .json()["hits"]
                )
                seconds.append(time.monotonic() - start)
                http.get(
                    rng.choice(hits)["picture" if rng.random() < 0.05 else "thumbnail"]
                ).raise_for_status()
            except httpx2.HTTPError:
                errors += 1
    return seconds, errors


def load(address, process, clients, duration):
    def megabytes():
        return process.memory_info().rss / 1e6, sum(w.memory_info().rss for w in process.children()) / 1e6

    deadline, memory = time.monotonic() + duration, []
    cpu = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(client, address, seed, deadline) for seed in range(clients)]
        for _ in range(6):
            time.sleep(duration / 6)
            memory.append(megabytes())
    seconds = np.concatenate([run.result()[0] for run in runs])
    errors = sum(run.result()[1] for run in runs)
    spent = (sum(process.cpu_times()[:2]) - cpu) / len(seconds)
    median, slow = np.percentile(seconds, [50, 99]) * 1e3
    print(f"{clients} clients for {duration:g} s: {len(seconds)} searches, {errors} errors")
    print(f"  a search takes {median:.0f} ms (median), {slow:.0f} ms (99th percentile)")
    print(f"  server CPU for a search and a picture: {spent * 1e3:.1f} ms")
    for name, samples in zip(("server", "workers"), np.transpose(memory), strict=True):
        print(f"  {name} memory at each sixth, MB: {' '.join(f'{sample:.0f}' for sample in samples)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument(
        "--grow", type=Path, help="first make INDEX, if it is missing, out of this real index"
    )
    parser.add_argument("--models", type=int, default=100_000, help="how many to grow it to")
    parser.add_argument("--rounds", type=int, default=5, help="chairs to draw; 0 leaves them out")
    parser.add_argument("--browse", action="store_true", help="time scrolling through the library")
    parser.add_argument("--clients", type=int, default=16, help="0 leaves the load out")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    if options.grow and not options.index.exists():
        grow(options.grow, options.index, options.models)
    with server(options.index) as (address, process):
        if options.rounds or options.browse:
            with sync_playwright() as driver:
                page, start = launch_chromium(driver).new_page(), time.perf_counter()
                page.set_default_timeout(300_000)
                page.goto(address)
                page.wait_for_selector("#models [data-id]")
                print(f"opening a new server's library: {time.perf_counter() - start:.2f} s")
                if options.browse:
                    browsing(page)
                if options.rounds:
                    strokes(page, options.rounds)
        if options.clients:
            load(address, psutil.Process(process.pid), options.clients, options.seconds)


if __name__ == "__main__":
    main()
