"""Tests of geocoding against a loopback mock of Photon, with synthetic addresses."""

import json
import threading
import traceback
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from cachetools import TTLCache

from clustering import analyse, load
from clustering.core import GroupfinderError
from clustering.exports.delimited import encode_delimited
from clustering.exports.tables import read_raw_table
from clustering.preprocessing.addresses import infer_address_columns
from clustering.preprocessing.coordinates import detect_coordinates
from clustering.runtime import limits
from clustering.sources import geocoding
from clustering.sources.geocoding import Geocoder, GeocodingJob, Match, RateLimiter
from clustering.sources.loading import convert_to_dataset, read_files
from support.fake_clock import create_delayed_route, install_fake_clock
from support.http_server import start_http_server
from support.mock_geocoder import build_photon_response


class MockPhoton:
    """Replaces a server's routes. Each request consumes one of `faults`, where None is no fault."""

    def __init__(self, host, clock):
        self.host, self.clock = host, clock
        self.queries, self.request_times, self.faults = [], [], []

    def get(self, _path):
        return self.handle_request

    def handle_request(self, handler):
        self.last_path = handler.path
        self.queries += parse_qs(urlsplit(handler.path).query)["q"]
        self.request_times.append(self.clock.now)
        fault = self.faults.pop(0) if self.faults else None
        return (
            fault(handler) if fault else handler.send_reply(build_photon_response(self.queries[-1]))
        )

    @property
    def request_intervals(self):
        return [later - earlier for earlier, later in pairwise(self.request_times)]


def create_fault(status, body=b"", **headers):
    return lambda handler: handler.send_reply(body, status, headers)


@pytest.fixture(autouse=True)
def photon(monkeypatch):
    monkeypatch.setattr(geocoding, "_rate_limiter", RateLimiter())
    monkeypatch.setattr(geocoding, "_cache", TTLCache(5, 60))
    with start_http_server() as server:
        clock = install_fake_clock(monkeypatch, server)
        monkeypatch.setattr(geocoding, "time", clock)
        server.routes = MockPhoton(server.host, clock)
        monkeypatch.delenv("GROUPFINDER_GEOCODER", raising=False)
        monkeypatch.delenv("GROUPFINDER_GEOCODER_KEY", raising=False)
        monkeypatch.setenv("GROUPFINDER_GEOCODER_URL", server.get_url("/photon/"))
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
        yield server.routes


def create_job(*addresses):
    names = [f"Shop {index}" for index in range(len(addresses))]
    table = pd.DataFrame({"Name": names, "Street": addresses})
    return GeocodingJob(convert_to_dataset(table), ["Street"])


def run_job(job):
    """Return the latitude of each row, or -1 if it has no match."""
    job.geocode_pending(Geocoder(), lambda *_: None)
    return job.build_match_table()["Latitude"].fillna(-1).tolist()


def test_matches_and_misses_are_cached_across_sessions(photon):
    for address in ("7 Elm Street & ß", " 7  elm street & SS"):
        assert Geocoder().find_match(address) == Match("7, Elm Street, Madeup", 7, 13.5)
        assert Geocoder().find_match("Nowhere") is None
    assert photon.queries == ["7 Elm Street & ß", "Nowhere"]
    assert photon.last_path == "/photon/api?q=Nowhere&limit=1"
    assert photon.request_intervals == [1]


def test_default_service_is_photon(monkeypatch):
    monkeypatch.delenv("GROUPFINDER_GEOCODER_URL")
    assert Geocoder().host == "photon.komoot.io"


def test_permits_are_granted_in_fifo_order(photon):
    limiter, order = RateLimiter(), []
    first_queued, first_may_resume = threading.Event(), threading.Event()
    limiter.acquire_permit(lambda: None)

    def acquire_first_permit():
        limiter.acquire_permit(lambda: (first_queued.set(), first_may_resume.wait()))
        order.append("first")

    def resume_first_thread():
        # A permit has been available for four seconds, but only to the head of the queue.
        if photon.clock.now > 5:
            first_may_resume.set()
            thread.join()

    thread = threading.Thread(target=acquire_first_permit, daemon=True)
    thread.start()
    first_queued.wait()
    limiter.acquire_permit(resume_first_thread)
    assert order == ["first"]
    assert photon.clock.now >= 6


def test_retries_use_exponential_backoff_and_retry_after(photon):
    photon.faults = [create_fault(503), create_fault(500), create_fault(429, **{"Retry-After": 30})]
    assert Geocoder().find_match("7 Elm Street").latitude == 7
    assert photon.request_intervals == [2, 4, 30]


def test_long_retry_after_fails_all_requests_without_blocking(photon):
    photon.faults = [create_fault(429, **{"Retry-After": 600})]
    for address in ("1 Elm Street", "2 Elm Street"):
        with pytest.raises(GroupfinderError, match="in 10 minutes"):
            Geocoder().find_match(address)
    assert (len(photon.queries), photon.clock.now) == (1, 0)
    photon.clock.sleep(600)
    assert Geocoder().find_match("2 Elm Street").latitude == 2


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([create_fault(502)] * 4, "error 502"),
        ([create_fault(400)], "error 400"),
        ([create_fault(200, b"<html>")], "understood"),
        ([create_fault(200, b'{"message": "no"}')], "understood"),
        ([create_fault(200, build_photon_response("99 Elm Street"))], "understood"),
        ([create_fault(200, b" " * 2000)], "larger"),
        ([create_delayed_route(limits.GEOCODE_SECONDS)], "too long"),
    ],
)
@pytest.mark.filterwarnings("ignore:Latitude normalization")
def test_failure_keeps_earlier_results_and_is_not_cached(photon, monkeypatch, faults, message):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 1000)
    job, photon.faults = create_job(*(f"{n} Elm Street" for n in (1, 2, 3))), [None, *faults]
    with pytest.raises(GroupfinderError, match=message):
        run_job(job)
    assert job.list_pending_addresses() == ["3 Elm Street", "2 Elm Street"]
    assert run_job(job) == [1, 2, 3]


def test_interruption_while_rate_limited_keeps_results_and_leaves_the_queue(photon):
    def raise_interrupt(done_count, total):
        if (done_count, total) == (2, 3) and photon.clock.now > 1:
            raise KeyboardInterrupt

    job = create_job("1 Elm Street", "2 Elm Street", "3 Elm Street")
    with pytest.raises(KeyboardInterrupt):
        job.geocode_pending(Geocoder(), raise_interrupt)
    assert job.list_pending_addresses() == ["3 Elm Street"]
    assert (run_job(job), len(photon.queries)) == ([1, 2, 3], 3)


@pytest.mark.parametrize("status", [200, 401, 500])
def test_api_key_is_sent_but_absent_from_tracebacks(photon, monkeypatch, status):
    api_key = "made-up-key"
    monkeypatch.setenv("GROUPFINDER_GEOCODER", "opencage")
    monkeypatch.setenv("GROUPFINDER_GEOCODER_KEY", api_key)
    body_with_key = json.dumps({"status": {"code": 401, "message": api_key}}).encode()
    photon.faults = [create_fault(status, body_with_key)] * 4
    with pytest.raises(GroupfinderError) as error_info:
        Geocoder().find_match("7 Elm Street")
    assert api_key in photon.last_path
    assert api_key not in "".join(traceback.format_exception(error_info.value))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("GEOCODER", "other", "photon, nominatim"),
        ("GEOCODER", "opencage", "GEOCODER_KEY"),
        ("GEOCODER_URL", "ftp://{host}", "GEOCODER_URL"),
        ("ALLOW_HOSTS", "", "ALLOW_HOSTS"),
    ],
)
def test_configuration_error_names_the_environment_variable(
    photon, monkeypatch, name, value, message
):
    monkeypatch.setenv(f"GROUPFINDER_{name}", value.format(host=photon.host))
    with pytest.raises(GroupfinderError, match=message):
        Geocoder().find_match("7 Elm Street")
    assert photon.queries == []


def test_address_limit_counts_distinct_addresses(photon, monkeypatch):
    monkeypatch.setattr(limits, "GEOCODE_ADDRESSES", 2)
    job = create_job("1 Elm Street", None, "1 Elm Street", "2 Elm Street", "3 Elm Street")
    assert (run_job(job), len(photon.queries)) == ([1, -1, 1, 2, -1], 2)


def test_corrections_apply_to_duplicates_and_manual_coordinates_are_not_sent(photon):
    job = create_job("1 Elk St", "1 Elk St", None, None, "Nowhere")
    assert run_job(job) == [-1] * 5
    job.correct_address(0, "1 Elm Street")
    job.correct_address(2, "40, 10", (40, 10))
    assert run_job(job) == [1, 1, 40, -1, -1]
    assert photon.queries == ["1 Elk St", "Nowhere", "1 Elm Street"]


def test_dataset_keeps_every_row_and_its_coordinates_survive_a_csv_round_trip(photon):
    streets = ["1 Elm Street", "Nowhere", "2 Elm Street"]
    table = pd.DataFrame({"Street": streets, "Zip": [97201, 97202, None], "Latitude": None})
    job = GeocodingJob(convert_to_dataset(table), ["Street", "Zip"])
    run_job(job)
    assert photon.queries == ["1 Elm Street, 97201", "Nowhere, 97202", "2 Elm Street"]
    geocoded = job.build_dataset("a made-up service")
    reloaded = detect_coordinates(
        read_files([("saved.csv", encode_delimited(geocoded.table, ","))])
    )
    for data in (geocoded, reloaded):
        result = analyse(data, k=2)
        assert result.columns == ["Latitude (2)", "Longitude"]
        assert [label is None for label in result.labels] == [False, True, False]


@pytest.mark.parametrize(
    ("cells", "columns", "is_finer_than_region"),
    [
        (
            {"Email address": "a", "City": "b", "ZipCode": 97201, "Address 1": "c"},
            ["Address 1", "ZipCode", "City"],
            True,
        ),
        ({"Name": "a", "Wo": "Ulmenweg 12", "Ort": "b"}, ["Wo", "Ort"], True),
        ({"Country": "a", "Income": 1}, ["Country"], False),
        ({"Car": "a", "city": 21}, [], False),
    ],
)
def test_address_columns_are_inferred(cells, columns, is_finer_than_region):
    table = convert_to_dataset(pd.DataFrame([cells])).table
    assert infer_address_columns(table) == (columns, is_finer_than_region)


def test_address_columns_of_the_clubs_file_are_inferred(reference):
    table = load(reference / "book" / "portlandClubs.txt").table
    assert infer_address_columns(table) == (["Column 2", "Column 3"], True)


def test_dataset_keeps_the_raw_cells(photon):
    content = b'Street,Spent\n1 Elm Street,"$1,200.50"\n2 Elm Street,$7.00\n'
    job = GeocodingJob(read_files([("shops.csv", content)]), ["Street"])
    run_job(job)
    raw_table = read_raw_table(job.build_dataset("a made-up service"))
    assert raw_table["Spent"].tolist() == ["$1,200.50", "$7.00"]
    assert raw_table["Latitude"].tolist() == [1, 2]
