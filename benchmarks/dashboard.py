"""Dashboard latency in Chromium: start-up, a change of k, a large map and a million rows."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.methods import REFERENCE_DIRECTORY, generate_blobs
from benchmarks.timing import (
    format_ratio,
    format_seconds,
    get_peak_megabytes,
    measure_seconds,
    print_header,
    print_row,
)
from support.browser import BrowserSession, launch_chromium
from support.dashboard_server import start_streamlit_server

BASELINE_SCRIPT = Path(__file__).with_name("plain_app.py")
CHART_IS_DRAWN = "document.querySelector('.scatterlayer path')"
# Lets a server finish its work after a run, such as garbage collection, before the next timing.
COOLDOWN_MS = 350
os.environ["GROUPFINDER_DATA"] = str(REFERENCE_DIRECTORY.resolve())


def wait_for_expression(session, expression):
    session.page.wait_for_function(expression, polling=10, timeout=300_000)


def measure_startup(browser, **server_options):
    start = time.perf_counter()
    with (
        start_streamlit_server(**server_options) as server,
        BrowserSession(browser, server.url) as session,
    ):
        session.page.goto(server.url)
        wait_for_expression(session, CHART_IS_DRAWN)
        return time.perf_counter() - start


def compare_startup(browser):
    """Return the median seconds of Groupfinder, with an empty numba cache, and of the baseline."""
    timings = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache_directory:
            seconds = measure_startup(browser, NUMBA_CACHE_DIR=cache_directory)
        timings.append((seconds, measure_startup(browser, script=BASELINE_SCRIPT)))
    return np.median(timings, axis=0)


def measure_redraw(session, k):
    field = session.get_number_input("Number of groups")
    field.fill(str(k))
    is_redrawn = f"document.querySelector('.infolayer')?.textContent.includes('Cut: {k} ')"
    with session.expect_rerun():
        start = time.perf_counter()
        field.press("Enter")
        wait_for_expression(session, is_redrawn)
        seconds = time.perf_counter() - start
    session.page.wait_for_timeout(COOLDOWN_MS)
    return seconds


def compare_redraw(browser):
    """Return the median seconds of Groupfinder and the baseline, over uncached values of k."""
    with (
        start_streamlit_server() as server,
        start_streamlit_server(script=BASELINE_SCRIPT) as baseline_server,
        BrowserSession(browser, server.url) as groupfinder_session,
        BrowserSession(browser, baseline_server.url) as baseline_session,
    ):
        paths = {groupfinder_session: "dendrogram?sample=blogs", baseline_session: ""}
        for session, path in paths.items():
            session.page.goto(f"{session.base_url}/{path}")
            wait_for_expression(session, CHART_IS_DRAWN)
            session.wait_until_idle()
        timings = [[measure_redraw(session, k) for session in paths] for k in range(6, 21)]
    return np.median(timings, axis=0)


def measure_upload_to_map(browser, url, path):
    with BrowserSession(browser, url) as session:
        session.load_page("data")
        start = time.perf_counter()
        session.upload_file(path.name, path.read_bytes())
        session.get_navigation_link("Map").click()
        session.map.locator(".centre").first.wait_for(state="attached")
        return time.perf_counter() - start


def benchmark_against_baseline(browser):
    print_header("In Chromium", "Ours", "Plain script", "Ratio", "Target")
    for label, compare, target in (
        ("Start to first chart, nothing compiled yet", compare_startup, 1),
        ("New k until redrawn, 99 blogs", compare_redraw, 2),
    ):
        seconds, baseline_seconds = compare(browser)
        ratio = format_ratio(baseline_seconds / seconds, target)
        print_row(label, *map(format_seconds, (seconds, baseline_seconds)), ratio, f"{target}×")


def benchmark_maps(browser):
    with start_streamlit_server() as server:
        # The first file is a warm-up.
        _, clubs_time, zip_codes_time = (
            format_seconds(measure_upload_to_map(browser, server.url, REFERENCE_DIRECTORY / name))
            for name in ("geo/quakes.csv", "book/places.txt", "geo/zipcodes.csv")
        )
    print(f"\nFrom upload to drawn map: clubs {clubs_time}, zip codes {zip_codes_time}.")


def benchmark_million_rows(browser, directory):
    path = Path(directory, "million.csv")
    table = pd.DataFrame(generate_blobs(1_000_000, 10, cluster_count=8).round(4))
    table.add_prefix("m").to_csv(path, index=False)
    print_header("1,000,000 × 10, limits as for 1 GB", "Time", "Server's peak so far")
    with (
        start_streamlit_server(GROUPFINDER_MEMORY_MB=1024) as server,
        BrowserSession(browser, server.url) as session,
    ):
        session.load_page("data")
        steps = {
            "Upload, read and preview": (session.upload_file, path.name, path),
            "k-means, cards, scatter and verdict": (session.switch_page, "Groups"),
            "The same by bisecting": (session.select_option, "Algorithm", "Bisecting k-means"),
            "CSV of every row": (session.download_file, "CSV"),
        }
        for label, step in steps.items():
            seconds = measure_seconds(*step)
            print_row(label, format_seconds(seconds), f"{get_peak_megabytes(server.pid)} MB")


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as directory:
        browser = launch_chromium(playwright)
        benchmark_against_baseline(browser)
        benchmark_maps(browser)
        benchmark_million_rows(browser, directory)


if __name__ == "__main__":
    main()
