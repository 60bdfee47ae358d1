import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from clustering import analyse, load


def test_a_cluster_name_appears_on_every_page_and_persists_when_k_changes(session):
    session.load_page("?sample=shoppers")
    expect(session.main).to_contain_text("Clear groups")
    session.rename_cluster(2, "Bargain $hunter$")
    session.enter_number("Number of groups", 5)
    exported = pd.read_csv(io.BytesIO(session.download_file("CSV")))
    assert (exported["Group name"] == "Bargain $hunter$").sum() == 32
    for page in ("Dendrogram", "MDS scatter", "Profiles"):
        session.switch_page(page)
        expect(session.main.locator(".legend")).to_contain_text("Bargain $hunter$ (32)")


def test_clicking_a_button_or_a_marker_sets_k(session):
    session.load_page("evidence?sample=shoppers&k=2&view=how-many")
    k_input = session.get_number_input("Number of groups")
    session.click_button("Use 4 (suggested)")
    expect(k_input).to_have_value("4")
    session.click_marker(session.main.locator(".js-plotly-plot").first.locator(".point").nth(6))
    expect(k_input).to_have_value("7")


def test_clicking_a_branch_expands_it_and_its_rows_can_be_reclustered(session):
    expected = analyse(load("sample:countries"))
    session.load_page("dendrogram")
    traces = session.read_chart()["traces"]
    tooltips = next(trace for trace in traces if trace["mode"] == "markers")["hovertext"]
    size = expected.clusters[0].size
    node_index = next(i for i, text in enumerate(tooltips) if text.startswith(f"<b>{size} rows"))
    session.click_marker(session.main.locator(".scatterlayer .point").nth(node_index))
    expect(session.main).to_contain_text(f"{size} rows in this branch")
    labelled_names = zip(expected.names, expected.labels, strict=True)
    members = [name for name, label in labelled_names if label == 1]
    assert sorted(session.read_leaf_labels()) == members
    exported = pd.read_csv(io.BytesIO(session.download_file("Download these")))
    assert sorted(exported["Country"]) == members

    session.click_button("Group only these")
    expect(session.main.locator("h1")).to_contain_text(f"Countries ({size} rows)")
    session.click_button("Back to Countries")
    expect(session.main.locator("h1")).to_have_text("Countries: 3 groups")


def test_lasso_selection_lists_rows_and_name_search_lists_neighbours(session):
    expected = analyse(load("sample:shoppers"))
    session.load_page("scatter?sample=shoppers")
    session.read_chart()
    box = session.main.locator(".scatterlayer .trace").nth(2).locator(".points").bounding_box()
    left, top = box["x"] - 6, box["y"] - 6
    right, bottom = left + box["width"] + 12, top + box["height"] + 12
    mouse = session.page.mouse
    mouse.move(left, bottom)
    mouse.down()
    for corner in ((left, top), (right, top), (right, bottom), (left + 2, bottom)):
        mouse.move(*corner, steps=5)
    with session.expect_rerun():
        mouse.up()
    expect(session.main).to_contain_text("28 rows selected")
    exported = pd.read_csv(io.BytesIO(session.download_file("Download these")))
    expected_names = np.array(expected.names)[expected.partition.row_labels == 2]
    assert exported["Customer"].tolist() == expected_names.tolist()

    session.load_page("scatter")
    field = session.page.get_by_role("textbox", name="Find a row")
    field.fill("norw")
    field.press("Enter")
    expect(session.main).to_contain_text("Nearest to Norway")


def test_the_animation_of_a_poor_initialisation_plays_without_a_rerun(session):
    session.load_page("sse?sample=shoppers&view=watch-it-work")
    session.click_button("Show a bad start")
    initial_traces = session.read_chart()["traces"]
    history = initial_traces[3]["y"]
    assert len(initial_traces[2]["y"]) == 1
    assert history[-1] > 1.5 * analyse(load("sample:shoppers"), algorithm="kmeans").sse

    rerun_count = session.get_rerun_count()
    caption = session.main.locator(".slider-label").first
    rail = session.main.locator(".slider-rail-touch-rect")
    box = rail.bounding_box()
    rail.click(position={"x": box["width"] / (len(history) - 1) - 5, "y": 8}, force=True)
    expect(caption).to_contain_text("Iteration 1:")
    session.main.locator(".updatemenu-button").first.click()
    expect(caption).to_contain_text(f"Iteration {len(history) - 1}:")
    session.page.wait_for_function(
        "plot => !plot._transitionData._frameQueue.length && !plot._transitioning",
        arg=session.main.locator(".js-plotly-plot").element_handle(),
    )
    final_traces = session.read_chart()["traces"]
    assert final_traces[2]["y"] == history
    assert final_traces[1]["x"] != initial_traces[1]["x"]
    assert session.get_rerun_count() == rerun_count


def test_the_map_keeps_its_zoom_when_k_changes(session):
    session.load_page("map?sample=venues")
    marker = session.map.locator("path.place").nth(30)
    expect(marker).to_be_attached()
    scale = session.map.locator(".leaflet-control-scale-line").first
    initial_scale_text = scale.inner_text()
    session.map.get_by_role("button", name="Zoom in").click()
    # Leaflet updates the scale bar when the zoom animation ends.
    expect(scale).not_to_have_text(initial_scale_text)
    zoomed_scale = scale.get_attribute("style"), scale.inner_text()
    session.enter_number("Number of groups", 3)
    expect(session.map.locator(".centre")).to_have_count(3)
    expect(session.map.locator("path.outline")).to_have_count(3)
    expect(marker).to_be_attached()
    assert (scale.get_attribute("style"), scale.inner_text()) == zoomed_scale
    session.enter_number("Or the widest a group may be", 10)
    expect(session.main).to_contain_text("more than 10 km apart")
