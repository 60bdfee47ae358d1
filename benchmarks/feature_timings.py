"""Time of each feature through the API, the command line and Chromium, at two table sizes."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import generate_comments, generate_customers, generate_feeds
from benchmarks.timing import measure_seconds, print_header, print_row
from clustering import analyse, load, place, save
from clustering.algorithms import ALGORITHMS
from clustering.exports.formats import FORMATS, build_export
from clustering.figures.animation import plot_iterations
from clustering.figures.cluster_map import build_cluster_map
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.heatmap import plot_heatmap
from clustering.figures.scatter import plot_scatter
from clustering.figures.tree_layout import compute_tree_layout
from clustering.pipeline.geographic_summary import summarise_locations
from clustering.pipeline.sensitivity import compare_settings
from clustering.spaces.metrics import METRICS
from support.browser import BrowserSession, launch_chromium
from support.dashboard_server import start_streamlit_server
from support.http_server import start_http_server

WARM_UP_ROW_COUNT = 1_600
ROW_COUNTS = (2_000, 20_000)
ROWS_PER_FEED = 100
K = 6
METRIC_ALGORITHM_PAIRS = list(product([key for key in METRICS if key != "given"], ALGORITHMS))
# Newick needs a tree, and the default algorithm for the larger table builds none.
EXTENSIONS = [extension for extension in FORMATS if extension != ".nwk"]
# DOM changes up to this long after the page is idle still count towards an action's time.
LATE_CHANGE_WINDOW_MS = 350
_RECORD_DOM_CHANGES = """new MutationObserver(() => { window.top.lastChangeTime = Date.now(); })
    .observe(document, {subtree: true, childList: true, attributeFilter: ["d", "src"]})"""


class Workload:
    """The input files and feed URLs for one table size."""

    def __init__(self, row_count, directory, feed_server):
        self.csv_path = Path(directory, f"table-{row_count}.csv")
        self.analysis_path = self.csv_path.with_suffix(".groups")
        self.output_stem = Path(directory, f"out-{row_count}")
        workbook_path = self.csv_path.with_suffix(".xlsx")
        texts_path = Path(directory, f"texts-{row_count}.csv")

        table = generate_customers(row_count)
        table.to_csv(self.csv_path, index=False)
        table.to_excel(workbook_path, index=False)
        generate_comments(row_count).to_csv(texts_path, index=False)
        save(analyse(load(self.csv_path), k=K), self.analysis_path)
        feeds = generate_feeds(row_count // ROWS_PER_FEED)
        routes = {f"/{row_count}{path}": feed for path, feed in feeds.items()}
        feed_server.routes |= routes
        self.sources = {
            "Feeds": [feed_server.get_url(path) for path in routes],
            "Texts": [texts_path],
            "Excel": [workbook_path],
            "CSV": [self.csv_path],
        }


def measure_api(workload):
    """Yield (feature, seconds), where a feature is a label or a (metric, algorithm) pair."""

    def compute_clusters(source):
        return analyse(load(source)).clusters

    for name, source in workload.sources.items():
        yield f"{name} to groups", measure_seconds(compute_clusters, source)
    dataset = load(workload.csv_path)
    result = analyse(dataset, k=K)
    # Clustering is lazy, and must not count towards the first step.
    assert result.labels

    def evaluate_clusters():
        return result.verdict, result.evaluation.silhouettes, result.evaluation.stability

    def serialise_dendrogram():
        tree = result.but(algorithm="hierarchical").tree
        layout = compute_tree_layout(tree, result.partition.labels, 32, None)
        return plot_dendrogram(result, tree, layout, None).to_json()

    steps = {
        "Verdict": evaluate_clusters,
        "MDS scatter": lambda: plot_scatter(result).to_json(),
        "Curves for k": lambda: result.evaluation.sweep,
        "Other settings": lambda: compare_settings(result, float),
        "Dendrogram": serialise_dendrogram,
        "k-means replayed": lambda: plot_iterations(result.but(algorithm="kmeans"), None, 0, False),
        "Heat map": lambda: plot_heatmap(result).figure.to_json(),
        "Map": lambda: build_cluster_map(result, summarise_locations(result)),
        "As many new rows": lambda: place(result, load(workload.csv_path)),
    }
    for extension in EXTENSIONS:
        steps[f"Export: {FORMATS[extension].label}"] = partial(build_export, result, extension)
    for label, step in steps.items():
        yield label, measure_seconds(step)
    for metric, algorithm in METRIC_ALGORITHM_PAIRS:
        analysis = analyse(dataset, distance=metric, algorithm=algorithm, k=K)
        yield (metric, algorithm), measure_seconds(lambda analysis: analysis.clusters, analysis)


def measure_command(*arguments, subcommand="run"):
    command = [sys.executable, "-m", "clustering", subcommand, *map(str, arguments)]
    return measure_seconds(partial(subprocess.run, command, capture_output=True, check=True))


def measure_command_line(workload):
    for name, source in workload.sources.items():
        yield f"{name} to groups", measure_command(*source)
    measure_run = partial(measure_command, workload.csv_path, "-k", K)
    yield "Verdict", measure_run("--json", "--with", "verdict")
    yield "MDS scatter", measure_run("--json", "--with", "mds")
    yield "Dendrogram", measure_run("--algorithm", "hierarchical", "--tree")
    seconds = measure_command(workload.analysis_path, workload.csv_path, subcommand="place")
    yield "As many new rows", seconds
    for extension in EXTENSIONS:
        output_path = workload.output_stem.with_suffix(extension)
        yield f"Export: {FORMATS[extension].label}", measure_run("-o", output_path)
    for metric, algorithm in METRIC_ALGORITHM_PAIRS:
        yield (metric, algorithm), measure_run("--distance", metric, "--algorithm", algorithm)


def measure_dashboard(workload, browser, url):
    with BrowserSession(browser, url) as session:
        session.context.add_init_script(_RECORD_DOM_CHANGES)
        yield from measure_session(workload, session)


def measure_session(workload, session):
    def measure_action(action, *arguments):
        """Return the seconds from the start of `action` to the last DOM change."""
        start = session.page.evaluate("Date.now()")
        action(*arguments)
        session.page.wait_for_timeout(LATE_CHANGE_WINDOW_MS)
        return (session.page.evaluate("window.lastChangeTime") - start) / 1000

    def show_map():
        session.switch_page("Map")
        session.map.locator(".centre").first.wait_for(state="attached")

    for name, source in workload.sources.items():
        session.load_page("data")
        if name == "Feeds":
            load_seconds = measure_action(session.fetch_feeds, source)
        else:
            load_seconds = measure_action(session.upload_file, source[0].name, source[0])
        yield f"{name} to groups", load_seconds + measure_action(session.switch_page, "Groups")
    session.switch_page("Share")
    session.enter_number("Number of groups", K - 1)
    yield "Verdict", measure_action(session.switch_page, "Evidence")
    yield "Curves for k", measure_action(session.click_text, "How many?")
    session.click_text("Does it depend on my settings?")
    yield "Other settings", measure_action(session.click_button, "Try the other settings")
    yield "MDS scatter", measure_action(session.switch_page, "MDS scatter")
    yield "Dendrogram", measure_action(session.switch_page, "Dendrogram")
    session.switch_page("SSE")
    yield "k-means replayed", measure_action(session.click_text, "Watch it work")
    session.switch_page("Profiles")
    yield "Heat map", measure_action(session.click_text, "Heat map")
    yield "Map", measure_action(show_map)
    session.switch_page("Share")
    for extension in EXTENSIONS:
        label = FORMATS[extension].label
        yield f"Export: {label}", measure_seconds(session.download_file, label)
    path = workload.csv_path
    yield "As many new rows", measure_action(session.upload_file, path.name, path)
    session.enter_number("Number of groups", K)
    last_metric, _ = METRIC_ALGORITHM_PAIRS[-1]
    session.select_option("Distance", METRICS[last_metric].label)
    session.switch_page("Groups")
    for metric, algorithm in METRIC_ALGORITHM_PAIRS:
        # The timed change must lead to a pair whose result is not cached.
        if algorithm == next(iter(ALGORITHMS)):
            session.select_option("Algorithm", ALGORITHMS[algorithm].label)
            change = ("Distance", METRICS[metric].label)
        else:
            change = ("Algorithm", ALGORITHMS[algorithm].label)
        yield (metric, algorithm), measure_action(session.select_option, *change)


def print_timings(timings):
    """`timings[interface][feature]` lists the seconds for each of ROW_COUNTS."""

    def format_cell(interface, feature):
        return ", ".join(f"{seconds:.2f}" for seconds in timings[interface].get(feature, ()))

    print_header("Seconds, 2,000 and 20,000 rows", *timings)
    for feature in timings["API"]:
        if feature not in METRIC_ALGORITHM_PAIRS:
            print_row(feature, *(format_cell(interface, feature) for interface in timings))
    for interface in timings:
        print_header(interface, *(algorithm.label for algorithm in ALGORITHMS.values()))
        for metric in dict(METRIC_ALGORITHM_PAIRS):
            cells = (format_cell(interface, (metric, algorithm)) for algorithm in ALGORITHMS)
            print_row(METRICS[metric].label, *cells)


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        start_http_server() as feed_server,
        sync_playwright() as playwright,
    ):
        os.environ["GROUPFINDER_ALLOW_HOSTS"] = os.environ["no_proxy"] = feed_server.host
        warm_up = Workload(WARM_UP_ROW_COUNT, directory, feed_server)
        workloads = [Workload(row_count, directory, feed_server) for row_count in ROW_COUNTS]
        list(measure_api(warm_up))
        with start_streamlit_server() as server:
            browser = launch_chromium(playwright)
            list(measure_dashboard(warm_up, browser, server.url))
            interfaces = {
                "API": measure_api,
                "Command line": measure_command_line,
                "Dashboard": partial(measure_dashboard, browser=browser, url=server.url),
            }
            timings = {interface: defaultdict(list) for interface in interfaces}
            for (interface, measure), workload in product(interfaces.items(), workloads):
                for feature, seconds in measure(workload):
                    timings[interface][feature].append(seconds)
    print_timings(timings)


if __name__ == "__main__":
    main()
