"""Geocoding of synthetic addresses, against a mock Photon server on loopback."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from support.browser import BrowserSession
from support.mock_geocoder import build_photon_response

ADDRESSES = ["1 Elm Street", "2 Elk St", "![x](y) <b>{{7*7}}", "4 Elm Street"]
SHOPS = pd.DataFrame({"Shop": list("ABCD"), "Address": ADDRESSES})


@pytest.fixture
def session(browser, dashboard_factory, feed_server, monkeypatch):
    for address in [*ADDRESSES, "2 Elm Street"]:
        path = f"/api?q={address.replace(' ', '+')}&limit=1"
        monkeypatch.setitem(feed_server.routes, path, build_photon_response(address))
    monkeypatch.setenv("GROUPFINDER_GEOCODER", "photon")
    monkeypatch.setenv("GROUPFINDER_GEOCODER_URL", feed_server.get_url(""))
    with dashboard_factory() as url, BrowserSession(browser, url) as session:
        yield session


def correct_first_unmatched_address(session, text):
    grid = session.page.get_by_test_id("stExpander").get_by_test_id("stDataFrame")
    grid.scroll_into_view_if_needed()
    # The grid is a canvas, so cells are selected by pixel position and arrow keys.
    grid.click(position={"x": 20, "y": 52})
    expect(grid.get_by_test_id("glide-cell-0-0")).to_have_attribute("aria-selected", "true")
    session.page.keyboard.press("ArrowRight")
    expect(grid.get_by_test_id("glide-cell-1-0")).to_have_attribute("aria-selected", "true")
    session.page.keyboard.press("Enter")
    field = session.page.locator("#portal textarea")
    field.fill(text)
    with session.expect_rerun():
        field.press("Enter")


def test_addresses_are_geocoded_corrected_and_mapped(session, feed_server):
    def count_geocoder_requests():
        return sum(path.startswith("/api") for path in feed_server.requests)

    session.load_page("data")
    session.upload_file("shops.csv", SHOPS.to_csv(index=False).encode())
    assert count_geocoder_requests() == 0

    path = "/api?q=4+Elm+Street&limit=1"
    response = feed_server.routes[path]
    # Status 503 keeps the job retrying the last address, so that it can be stopped.
    feed_server.routes[path] = lambda handler: handler.send_reply(status=503)
    session.page.get_by_role("button", name="Send 4 addresses to 127.0.0.1").click()
    expect(session.main).to_contain_text("Looked up 3 of 4")
    session.click_button("Stop looking")
    feed_server.routes[path] = response
    expect(session.main).to_contain_text("1 of 4 rows placed")

    correct_first_unmatched_address(session, "2 Elm Street")
    session.click_button("Send 2 addresses to 127.0.0.1")
    expect(session.main).to_contain_text("3 of 4 rows placed")
    request_count = count_geocoder_requests()
    correct_first_unmatched_address(session, "3°30'N 13°E")
    expect(session.main).to_contain_text("4 of 4 rows placed")

    exported = pd.read_csv(io.BytesIO(session.download_file("Table with coordinates")))
    assert exported["Address"].tolist() == ADDRESSES
    assert exported["Latitude"].tolist() == [1, 2, 3.5, 4]
    assert exported["Matched address"][0] == "1, Elm Street, Madeup"

    session.click_button("Use these places")
    expect(session.map.locator("path.place")).to_have_count(4)
    session.switch_page("Data")
    expect(session.main).not_to_contain_text("Put addresses on the map")
    expect(session.main).to_contain_text("4 rows and 5 columns. Coordinates from Photon")
    assert count_geocoder_requests() == request_count
