import io
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from clustering import analyse, load, save
from clustering.figures.style import get_marker_styles
from clustering.runtime.paths import DATA
from support.browser import BrowserSession
from support.dashboard_server import start_streamlit_server
from tests.exports.cases import AWKWARD, CASES


@pytest.mark.parametrize("case", CASES)
def test_the_report_renders_offline(browser, case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CASES[case]().renamed({1: "</script><b>{{7*7}}"})
    save(result, "report.html")
    with BrowserSession(browser, tmp_path.as_uri()) as session:
        page, errors = session.page, []
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "report.html").as_uri())

        expect(page.locator(".verdict")).to_contain_text(result.evaluation.verdict.reason)
        expect(page.locator(".card h3")).to_contain_text(
            [cluster.title for cluster in result.clusters]
        )
        charts = page.locator(".js-plotly-plot")
        for index in range(charts.count()):
            expect(charts.nth(index).locator(".point").first).to_be_visible()
        expect(charts.first.locator(".legendtext").first).to_contain_text("1. </script><b>{{7*7}}")
        point_indices = charts.first.evaluate(
            "plot => plot._fullData.map(trace => Array.from(trace.customdata))"
        )
        labels = result.partition.labels
        assert point_indices == [
            (labels == style.labels[0]).nonzero()[0].tolist() for style in get_marker_styles(result)
        ]
        leaf_labels = charts.last.locator(".ytick text").all_text_contents()
        assert sorted(leaf_labels) == sorted(result.prepared.get_sample_names(labels.argsort()))
        expect(page.locator("#method")).to_contain_text("Groupfinder 0.")
        if case == "places":
            map_frame = page.frame_locator("iframe")
            for index, name in enumerate(AWKWARD):
                map_frame.locator("path.place").nth(index).dispatch_event("mouseover")
                expect(map_frame.locator(".leaflet-tooltip b").last).to_have_text(name)
        assert (session.blocked_hosts, errors) == ([], [])


def test_a_link_restores_the_view_on_a_new_server(browser, session, dashboard_factory, feed_urls):
    session.load_page("data")
    session.fetch_feeds(feed_urls)
    session.switch_page("SSE")
    session.select_option("Algorithm", "Bisecting k-means")
    session.enter_number("Number of groups", 6)
    session.click_text("Watch it work")
    expected_traces, link = session.read_chart()["traces"], urlsplit(session.page.url)
    with dashboard_factory() as url, BrowserSession(browser, url) as recipient:
        recipient.load_page(f"{link.path[1:]}?{link.query}")
        assert recipient.read_chart()["traces"][3] == expected_traces[3]
        expect(recipient.get_number_input("Number of groups")).to_have_value("6")


def test_a_shared_link_keeps_inherited_cluster_colours(session):
    def read_colours():
        expect(session.main.locator(".legend .traces")).to_have_count(6)
        return session.main.locator(".js-plotly-plot").evaluate(
            "plot => plot.data.filter(trace => trace.name).map(trace => trace.marker.color)"
        )

    session.load_page("scatter?sample=shoppers&k=2")
    session.enter_number("Number of groups", 6)
    inherited_colours = read_colours()
    session.switch_page("Share")
    link = urlsplit(session.main.locator("code").first.inner_text())
    session.load_page("scatter?sample=shoppers&k=6")
    assert read_colours() != inherited_colours
    session.load_page(f"{link.path[1:]}?{link.query}")
    assert read_colours() == inherited_colours


def test_a_malformed_link_falls_back_to_defaults_with_a_notice(session):
    session.load_page("?sample=shoppers&k=3&distance=![x](y)&seed=%7B")
    expect(session.main.locator("h1")).to_have_text("Shoppers (made up): 3 groups")
    expect(session.main).to_contain_text("ignored: distance=![x](y) and seed={")
    session.load_page("?sample=nothing")
    expect(session.main.locator("h1")).to_contain_text("Countries")
    expect(session.main).to_contain_text("no sample called")


def test_an_uploaded_analysis_is_saved_reopened_and_used_for_prediction(session):
    content = (DATA / "shoppers.csv").read_bytes()
    expected = analyse(load(DATA / "shoppers.csv"), k=5)
    session.load_page("data?sample=venues")
    session.upload_file("private.csv", content)
    session.switch_page("Groups")
    session.enter_number("Number of groups", 5)
    session.rename_cluster(1, "Regulars")
    session.switch_page("Share")
    assert urlsplit(session.page.url).query == ""
    expect(session.main).to_contain_text("send the saved analysis")
    analysis_file = session.download_file("Saved analysis")
    assert b"Regulars" in session.download_file("Report")

    session.load_page("data")
    session.upload_file("analysis.groups", analysis_file)
    session.switch_page("Share")
    workbook = pd.read_excel(io.BytesIO(session.download_file("Excel")), engine="openpyxl")
    assert workbook["Group"].tolist() == expected.labels
    session.upload_file("new.csv", b"\n".join(content.splitlines()[:9]))
    expect(session.main).to_contain_text("8 of 8 rows found a group")
    predictions = pd.read_csv(io.BytesIO(session.download_file("New rows (CSV)")))
    assert predictions["Group"].tolist() == expected.labels[:8]
    assert set(predictions["Group name"][predictions["Group"] == 1]) == {"Regulars"}


def test_a_chart_downloads_as_png_or_svg_with_labels_and_legend(session):
    def download_chart():
        session.switch_page("MDS scatter")
        session.read_chart()
        session.main.locator(".js-plotly-plot").hover()
        return session.download_file("Download plot")

    session.load_page()
    assert download_chart().startswith(b"\x89PNG")
    session.switch_page("Share")
    session.main.get_by_text("For other programs").click()
    session.click_text("SVG")
    svg = download_chart().decode()
    assert all(text in svg for text in ("<svg", "Kuwait", "legendtext", "1. "))


def test_an_upload_is_not_written_to_disk(browser):
    rows = b"".join(b"%d,%s\n" % (row % 7, b"a" * 400) for row in range(10_000))
    with start_streamlit_server() as server, BrowserSession(browser, server.url) as session:
        session.load_page("data")
        process = psutil.Process(server.pid)
        initial_bytes_written = process.io_counters().write_chars
        session.upload_file("large.csv", b"x,padding\n" + rows)
        expect(session.main).to_contain_text("10,000 rows")
        assert process.io_counters().write_chars - initial_bytes_written < len(rows) / 2


def test_browser_back_restores_settings_and_share_links_to_the_previous_page(session):
    session.load_page("sse?sample=shoppers")
    k_input = session.get_number_input("Number of groups")
    session.enter_number("Number of groups", 5)
    session.enter_number("Number of groups", 6)
    with session.expect_rerun():
        session.page.go_back()
    expect(k_input).to_have_value("5")
    session.click_text("Watch it work")
    session.switch_page("Share")
    expect(session.main).to_contain_text(
        "/sse?sample=shoppers&k=5&colours=0-1-3-2-4&view=watch-it-work"
    )
