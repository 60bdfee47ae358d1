import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import linkage

from clustering import analyse, load
from clustering.figures.style import get_marker_styles
from clustering.sources.loading import read_files
from support.browser import BrowserSession
from tests.exports.cases import AWKWARD


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(3, 5)) * 4, [9, 7, 5], axis=0) + rng.normal(size=(21, 5))
    names = pd.Index([f"item {number}" for number in range(21)], name="Name")
    return pd.DataFrame(values.round(3), names, list("abcde"))


def encode_tsv(table):
    return table.to_csv(sep="\t").encode()


def count_points(chart):
    return sum(len(trace["x"]) for trace in chart["traces"])


def test_the_default_page_shows_a_result_without_external_requests(session):
    session.load_page()
    expect(session.main.locator("h1")).to_have_text("Countries: 3 groups")
    assert count_points(session.read_chart()) == 142
    exported = pd.read_csv(io.BytesIO(session.download_file("CSV")))
    assert exported["Group"].tolist() == analyse(load("sample:countries")).labels
    assert session.blocked_hosts == []


def test_an_upload_reaches_all_four_views_when_the_first_request_is_for_a_subpage(
    browser, dashboard_factory, table
):
    with dashboard_factory() as url, BrowserSession(browser, url) as session:
        session.load_page("dendrogram")
        assert len(session.read_leaf_labels()) == 32

        session.switch_page("Data")
        session.upload_file("items.tsv", encode_tsv(table))
        expect(session.main).to_contain_text("21 rows and 6 columns")
        session.switch_page("Dendrogram")
        session.select_option("Distance", "Pearson")
        session.select_option("How groups join (linkage)", "Average")
        session.enter_number("Number of groups", 3)
        assert sorted(session.read_leaf_labels()) == sorted(table.index)
        marker_traces = [
            trace for trace in session.read_chart()["traces"] if trace["mode"] == "markers"
        ]
        heights = sorted(x for trace in marker_traces for x in trace["x"] if x > 0)
        np.testing.assert_allclose(heights, linkage(table, "average", "correlation")[:, 2])

        session.select_option("Algorithm", "k-means")
        session.switch_page("SSE")
        result = analyse(table, algorithm="kmeans", distance="pearson", k=3)
        assert session.read_chart()["traces"][0]["y"] == pytest.approx(result.sse_history)

        session.switch_page("MDS scatter")
        scatter = session.read_chart()
        assert [trace["name"] for trace in scatter["traces"]] == [
            style.legend for style in get_marker_styles(result)
        ]
        assert scatter["layout"]["yaxis"]["scaleanchor"] == "x"
        expect(session.main).to_contain_text(f"stress {result.stress:.3f}")

        session.switch_page("Map")
        expect(session.map.locator("path.place")).to_have_count(70)
        expect(session.map.locator(".centre")).to_have_count(5)
        session.switch_page("Groups")
        expect(session.main.locator("h1")).to_have_text("items.tsv: 3 groups")


def test_the_clubs_sample_is_mapped_offline(browser, dashboard_factory, reference):
    with dashboard_factory(reference) as url, BrowserSession(browser, url) as session:
        session.load_page("map")
        markers = session.map.locator("path.place")
        expect(markers).to_have_count(69)
        for k in (5, 7):
            session.enter_number("Number of groups", k)
            expect(session.map.locator(".centre")).to_have_count(k)
            expect(session.map.locator(".legend")).to_contain_text(f"{k}. Around")
            fills = markers.evaluate_all("paths => paths.map(path => path.getAttribute('fill'))")
            assert (len(fills), len(set(fills))) == (69, k)
        markers.first.dispatch_event("mouseover")
        expect(session.map.locator(".leaflet-tooltip")).to_contain_text("Dolphin II")
        assert set(session.blocked_hosts) == {"tile.openstreetmap.org"}


def test_feed_urls_are_clustered_and_the_word_table_round_trips(session, feed_server, feed_urls):
    session.load_page("data")
    session.fetch_feeds([*feed_urls, feed_server.get_url("/gone")])
    expect(session.main).to_contain_text("12 of 13 feeds were read")
    expect(session.main).to_contain_text("error 404")
    session.switch_page("Groups")
    expect(session.main.locator("h1")).to_contain_text("4 groups")
    for word in ("telescope", "butter", "goal", "soil"):
        expect(session.main.locator("strong").filter(has_text=word)).to_have_count(1)
    expect(session.main.locator("a[href^='https://'][href*='example.org']")).to_have_count(12)
    session.switch_page("Data")
    word_dataset = read_files([("words.tsv", session.download_file("Word table"))])
    expected = analyse(load("sample:feeds"), words="counts").prepared.base_dataset.table
    pd.testing.assert_frame_equal(
        *(table.sort_values("Feed", ignore_index=True) for table in (word_dataset.table, expected))
    )
    session.switch_page("Dendrogram")
    assert sorted(session.read_leaf_labels()) == sorted(expected["Feed"])


def test_every_reference_table_is_clustered_and_every_geographic_file_is_mapped(session, reference):
    session.load_page("data")
    for path in sorted((reference / "tables").iterdir()):
        expected = analyse(load(path))
        session.upload_file(path.name, path)
        row_count, column_count = expected.source.table.shape
        expect(session.main).to_contain_text(f"{row_count:,} rows and {column_count:,} columns")
        session.switch_page("Groups")
        expect(session.main.locator("h1")).to_have_text(f"{path.name}: {expected.k} groups")
        session.switch_page("Data")
    for path in sorted((reference / "geo").iterdir()):
        session.upload_file(path.name, path)
        session.switch_page("Map")
        expect(session.map.locator(".centre")).to_have_count(analyse(load(path)).k)
        session.switch_page("Data")


def test_the_detected_header_row_count_can_be_overridden(session):
    session.load_page("data")
    session.upload_file("sizes.csv", b"2020;2021\n1,5;2\n3;4,25\n9;9\n")
    session.main.get_by_text("How the file was read").click()
    for header_rows, row_count in ((0, 4), (1, 3)):
        session.enter_number("Header rows", header_rows)
        expect(session.main).to_contain_text(f"{row_count} rows and 2 columns")


def test_the_table_can_be_transposed(session, table):
    session.load_page("data")
    session.upload_file("items.tsv", encode_tsv(table))
    session.click_text("Swap rows and columns")
    expect(session.main).to_contain_text("5 rows and 22 columns")
    session.switch_page("Dendrogram")
    assert sorted(session.read_leaf_labels()) == list("abcde")


def test_the_tree_is_cut_by_count_or_height_and_tooltips_list_members(session, table):
    session.load_page("data")
    session.upload_file("items.tsv", encode_tsv(table))
    session.switch_page("Dendrogram")
    heights = analyse(table).tree[:, 2]
    session.enter_number("Number of groups", 5)
    assert heights[-5] < session.read_chart()["layout"]["shapes"][0]["x0"] < heights[-4]

    with session.expect_rerun():
        session.main.get_by_role("slider").press("Home")
    expect(session.get_number_input("Number of groups")).to_have_value("21")
    expect(session.main).to_contain_text("Cut: 21 groups")

    session.main.locator(".scatterlayer .point").first.hover(force=True)
    expect(session.main.locator(".hoverlayer")).to_contain_text("item ")
    session.click_text("Text")
    expect(session.main.get_by_test_id("stCode")).to_contain_text("item 20  [group 21]")


def test_bisecting_shows_which_cluster_was_split(session):
    session.load_page("sse")
    session.select_option("Algorithm", "Bisecting k-means")
    history = analyse(load("sample:countries"), algorithm="bisecting").sse_history
    assert session.read_chart()["traces"][0]["y"] == pytest.approx(history)
    expect(session.main).to_contain_text("Split: All rows")


def test_invalid_input_shows_an_error_and_keeps_the_current_dataset(session, table):
    session.load_page("data")
    session.upload_file("items.tsv", encode_tsv(table))
    alert = session.main.get_by_test_id("stAlert")
    for content, expected_message in [
        (b"Name\tx\ty\na\t1\t2\n", "only one row"),
        (b"Name\tx\ty\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ]:
        session.upload_file("bad.tsv", content)
        expect(alert).to_contain_text(expected_message)
    session.fetch_feeds([session.base_url])
    expect(alert).to_contain_text("private network")
    session.switch_page("Dendrogram")
    assert len(session.read_leaf_labels()) == 21


def test_names_with_special_characters_are_shown_verbatim_in_every_view(session):
    row_count = len(AWKWARD)
    locations = pd.DataFrame(
        {
            "Latitude": 45 + np.arange(row_count) * 0.011,
            "Longitude": -122 + np.arange(row_count) % 3 * 0.05,
        },
        pd.Index(AWKWARD, name="Name"),
    )
    session.load_page("data")
    session.upload_file("places.tsv", encode_tsv(locations))
    session.switch_page("Groups")
    session.enter_number("Number of groups", row_count)
    text = session.main.inner_text().replace("\N{WORD JOINER}", "")
    assert [name for name in AWKWARD if f"Typical: {name}\n" not in text] == []
    assert [name for name in AWKWARD if f"Around {name} ·" not in text] == []
    cards = session.main.get_by_test_id("stColumn").first
    expect(cards.locator("a, img, .katex")).to_have_count(0)

    session.switch_page("Dendrogram")
    assert sorted(session.read_leaf_labels()) == sorted(AWKWARD)
    session.switch_page("MDS scatter")
    session.click_text("All")
    assert sorted(session.main.locator(".textpoint text").all_text_contents()) == sorted(AWKWARD)

    session.switch_page("Map")
    for index, name in enumerate(AWKWARD):
        session.map.locator("path.place").nth(index).dispatch_event("mouseover")
        expect(session.map.locator(".leaflet-tooltip b").last).to_have_text(name)
