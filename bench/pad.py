"""The sketch pad's latency in a real browser, and its behaviour under load.

python -m bench.pad INDEX [--clients 16] [--seconds 60]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from sbsr.demo import drawn_chair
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


def latency(address, rounds):
    """Milliseconds for each stroke of several chairs. A first chair fills the picture caches, untimed."""
    laps = []
    with sync_playwright() as driver:
        page = launch_chromium(driver).new_page()
        page.goto(address)
        page.evaluate(STOPWATCH)
        for timed in [False] + [True] * rounds:
            for stroke in on_screen(page, "#sheet", drawn_chair()):
                press_along(page, stroke[::2])
                page.mouse.up()
                lap = page.evaluate("window.lap")
                if timed:
                    laps.append(lap)
                else:
                    page.wait_for_selector("#hits li:last-child img[src^='blob:']", timeout=120_000)
            page.keyboard.press("Delete")
    return np.array(laps)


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
    parser.add_argument("index")
    parser.add_argument("--rounds", type=int, default=5, help="chairs to draw; 0 leaves the browser out")
    parser.add_argument("--clients", type=int, default=16, help="0 leaves the load out")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with server(options.index) as (address, process):
        if options.rounds:
            laps = latency(address, options.rounds)
            for name, times in zip(("the updated list", "the frame that shows it"), laps.T, strict=True):
                median, slow = np.percentile(times, [50, 90])
                print(
                    f"end of stroke to {name}: {median:.1f} ms (median of {len(times)}), {slow:.1f} ms (90th)"
                )
        if options.clients:
            load(address, psutil.Process(process.pid), options.clients, options.seconds)


if __name__ == "__main__":
    main()
