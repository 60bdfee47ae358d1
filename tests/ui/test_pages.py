"""Page tests with AppTest, for cases that are too slow or not observable in a browser."""

from dataclasses import replace

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical import linkage
from clustering.algorithms.kmeans import lloyd
from clustering.core import option_types
from clustering.core.settings import OPTIONS, Choice, OptionSpec, Stage
from clustering.pipeline.cache import ResultCache
from clustering.projection import mds
from clustering.runtime import limits
from clustering.runtime.paths import DASHBOARD
from clustering.selection.validation import CHOICES
from clustering.sources import samples
from clustering.sources.loading import convert_to_dataset
from clustering.ui import workspace
from support.http_server import start_http_server

PAGES = sorted(path.stem for path in (DASHBOARD / "pages").glob("*.py"))


@pytest.fixture(autouse=True)
def empty_sample_host(monkeypatch, tmp_path):
    """Replaces the host of the downloadable samples with a loopback server that has no files."""
    with start_http_server() as server:
        monkeypatch.delenv("GROUPFINDER_DATA", raising=False)
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
        monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path)
        monkeypatch.setattr(samples, "BOOK_HOST", server.get_url(""))
        monkeypatch.setattr(samples, "_failures", {})
        monkeypatch.setattr(workspace, "_SHARED_CACHE", ResultCache(limits.SHARED_CACHE_BYTES))
        yield


def start_app(data=None):
    app = AppTest.from_file(DASHBOARD / "app.py", default_timeout=120)
    if data is not None:
        main_workspace = workspace.Workspace("main", convert_to_dataset(data), "session")
        app.session_state["workspaces"] = {"main": main_workspace}
    return app.run()


def open_page(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception
    assert len(app.title) == 1
    return app


def record_calls(function, name, calls):
    def call_function(*arguments, **keywords):
        calls.append(name)
        return function(*arguments, **keywords)

    return call_function


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "data",
    [
        "shoppers",
        "feeds",
        "venues",
        pd.DataFrame({"x": [1, 2]}),
        pd.DataFrame({"x": [1, 1, 1]}),
        pd.DataFrame({"lat": [1, 2, None, 95], "lon": [3, 4, 5, 6]}),
    ],
    ids=["shoppers", "feeds", "venues", "two-rows", "identical", "invalid-coordinates"],
)
def test_every_page_renders(data, algorithm):
    app = start_app(samples.load_sample(data) if isinstance(data, str) else data)
    app.selectbox(key="main_algorithm").select(algorithm).run()
    for page in PAGES:
        assert not open_page(app, page).error
        for selector in app.main.segmented_control[: page != "data"]:
            for view in selector.options[1:]:
                app.main.segmented_control[0].set_value(view).run()
                assert not app.exception
                assert not app.error


def test_a_page_switch_recomputes_nothing_and_a_new_k_reuses_the_tree_and_projection(monkeypatch):
    app, calls = start_app(), []
    for page in PAGES:
        open_page(app, page)
    for module, name in (
        (linkage, "build_tree"),
        (mds, "_fit_coordinates"),
        (lloyd, "run_lloyd_iterations"),
    ):
        monkeypatch.setattr(module, name, record_calls(getattr(module, name), name, calls))
    for page in PAGES:
        open_page(app, page)
    assert calls == []
    open_page(app, "scatter").number_input(key="main_k").set_value(6).run()
    assert open_page(app, "dendrogram").number_input(key="main_k").value == 6
    assert calls == []
    open_page(app, "sse")
    assert set(calls) == {"run_lloyd_iterations"}


def test_the_map_falls_back_to_synthetic_venues_with_a_notice():
    app = open_page(start_app(), "map")
    assert "made up" in app.title[0].value
    assert sum("could not be downloaded" in caption.value for caption in app.caption) == 1


def test_an_invalid_setting_is_rejected_and_the_result_is_unchanged(monkeypatch):
    monkeypatch.setattr(limits, "TREE_CLUSTERS", 100)
    app = start_app()
    app.number_input(key="main_k").set_value(120).run()
    assert "100 groups" in app.error[0].value
    assert app.number_input(key="main_k").value == 3


def test_a_failed_sample_download_leaves_the_data_unchanged():
    app = open_page(start_app(), "data")
    next(button for button in app.button if button.label == "Wish lists").click().run()
    assert "could not be downloaded" in app.error[0].value
    assert open_page(app, "groups").title[0].value.startswith("Countries")


def test_geocoding_results_survive_a_change_of_address_columns(monkeypatch):
    monkeypatch.setenv("GROUPFINDER_GEOCODER", "photon")
    monkeypatch.setenv("GROUPFINDER_GEOCODER_URL", samples.BOOK_HOST)
    table = pd.DataFrame({"Address": ["1 Elm Street", "2 Elm Street"], "City": ["Ayr", "Ely"]})
    app = open_page(start_app(table.assign(Sales=[1, 2])), "data")
    results = app.session_state["geocoding_job"].results
    results["1 Elm Street"] = None
    app.multiselect[0].set_value(["Address"]).run()
    job = app.session_state["geocoding_job"]
    assert (job.columns, job.results) == (["Address"], {"1 Elm Street": None})


@pytest.mark.parametrize(
    ("value_type", "widget_type", "default", "new_value"),
    [
        (option_types.TEXT, "selectbox", "first", "second"),
        (option_types.BOOLEAN, "toggle", False, True),
        (option_types.create_integer_type(1), "number_input", 2, 3),
        (option_types.DISTANCE, "number_input", 0.5, 0.125),
    ],
    ids=["choice", "boolean", "integer", "float"],
)
@pytest.mark.parametrize("is_primary", [False, True])
def test_an_algorithm_option_gets_its_control_from_its_declaration(
    value_type, widget_type, default, new_value, is_primary, monkeypatch
):
    """Redeclares `min_size`, which hierarchical clustering ignores, as one of its options."""
    option = OptionSpec(Stage.MODEL, "New", value_type, default=default, is_primary=is_primary)
    monkeypatch.setitem(OPTIONS, "min_size", option)
    algorithm = replace(ALGORITHMS["hierarchical"], options=("linkage", "min_size"))
    monkeypatch.setitem(ALGORITHMS, "hierarchical", algorithm)
    if value_type is option_types.TEXT:
        choices = {key: Choice(key.title(), "Help.") for key in (default, new_value)}
        monkeypatch.setitem(CHOICES, "min_size", choices)
    app = start_app()
    app.selectbox(key="main_algorithm").select("kmeans").run()
    app.selectbox(key="main_algorithm").select("hierarchical").run()
    widget = getattr(app.sidebar, widget_type)(key="main_min_size")
    assert (widget.label, widget.value) == ("New", default)
    widget.set_value(new_value).run()
    assert not app.exception
    assert app.session_state["workspaces"]["main"].analysis.settings.min_size == new_value
