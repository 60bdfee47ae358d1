from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from clustering.runtime.paths import DATA
from support.browser import CHROMIUM_PATH, BrowserSession, launch_chromium
from support.dashboard_server import start_streamlit_server
from support.http_server import start_http_server


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM_PATH:
        pytest.skip("browser tests: Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def feed_server():
    with start_http_server(directory=DATA / "feeds") as server:
        yield server


@pytest.fixture(scope="package")
def feed_urls(feed_server):
    return [feed_server.get_url(f"/{path.name}") for path in (DATA / "feeds").iterdir()]


@pytest.fixture(scope="package")
def dashboard_factory(browser, feed_server, tmp_path_factory):
    """A context manager that starts a new server and yields its URL.

    By default, synthetic venues replace the clubs sample, so that the server does not download it.
    """
    stub_directory = tmp_path_factory.mktemp("data")
    (stub_directory / "book").mkdir()
    venues = pd.read_csv(DATA / "venues.csv")[["Name", "Latitude", "Longitude"]]
    venues.insert(1, "Street", "A made-up street")
    venues.insert(2, "City", "Portland")
    venues.to_csv(stub_directory / "book" / "places.txt", sep="\t", header=False, index=False)

    @contextmanager
    def start_dashboard(data_directory=stub_directory):
        with start_streamlit_server(
            GROUPFINDER_DATA=data_directory, GROUPFINDER_ALLOW_HOSTS=feed_server.host
        ) as server:
            yield server.url

    return start_dashboard


@pytest.fixture(scope="package")
def dashboard_url(dashboard_factory):
    with dashboard_factory() as url:
        yield url


@pytest.fixture
def session(browser, dashboard_url):
    with BrowserSession(browser, dashboard_url) as session:
        yield session
