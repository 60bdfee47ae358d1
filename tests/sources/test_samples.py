import hashlib

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from clustering.core import GroupfinderError, Settings
from clustering.preprocessing.text.word_counts import build_word_table
from clustering.runtime import limits
from clustering.runtime.paths import DATA
from clustering.sources import samples
from clustering.sources.samples import SAMPLES, load_map_example, load_sample
from support.fake_clock import create_delayed_route, install_fake_clock
from support.http_server import start_http_server

SYNTHETIC_CLUBS = (
    b"Tea &amp; Cake\t1 Main St\tTown, OR\t45.5\t-122.6\nHall\t2 Main St\tTown, OR\t45.4\t-122.7\n"
)


@pytest.fixture(autouse=True)
def book_server(monkeypatch, tmp_path):
    """A mock of BOOK_HOST that serves a synthetic places.txt. The download cache starts empty."""
    monkeypatch.delenv("GROUPFINDER_DATA", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache" / name)
    monkeypatch.setattr(samples, "_failures", {})
    with start_http_server({"/book/places.txt": SYNTHETIC_CLUBS}) as server:
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
        monkeypatch.setattr(samples, "BOOK_HOST", server.get_url(""))
        yield server


@pytest.fixture
def synthetic_checksum(monkeypatch):
    record = ("book", hashlib.sha256(SYNTHETIC_CLUBS).hexdigest())
    monkeypatch.setitem(samples.BOOK_FILES, "places.txt", record)


def cluster_with_scipy(features, k, method="ward", metric="euclidean"):
    return fcluster(linkage(pdist(features, metric), method), k, "maxclust")


@pytest.mark.parametrize("key", ["countries", "shoppers", "venues", "feeds"])
def test_bundled_samples_load_offline_and_state_their_provenance(book_server, key):
    dataset = load_sample(key)
    assert (dataset.title, dataset.defaults) == (SAMPLES[key].label, SAMPLES[key].defaults)
    assert ("Gapminder" if key == "countries" else "Made up") in dataset.description
    assert {str(dtype) for dtype in dataset.table.dtypes} <= {"str", "float64"}
    assert dataset.notices == () and book_server.requests == []


def test_countries_is_the_first_sample():
    assert next(iter(SAMPLES)) == "countries"
    dataset = load_sample("countries")
    assert dataset.table.shape == (142, 6) and dataset.table.notna().all(axis=None)
    assert dataset.table.iloc[0].tolist() == ["Afghanistan", "Asia", 28.8, 43.8, 779, 975]
    assert dataset.defaults == Settings(scale="log", k=3)


def test_shoppers_have_missing_values_and_four_clusters():
    table = load_sample("shoppers").table
    assert table["Customer"].nunique() == 120 and table.isna().to_numpy().sum() == 14
    numeric = table.select_dtypes("number")
    z_scores = ((numeric - numeric.mean()) / numeric.std()).fillna(0)
    assert sorted(np.bincount(cluster_with_scipy(z_scores, 4))[1:]) == [22, 28, 32, 38]


def test_venues_cluster_by_city():
    table = load_sample("venues").table
    labels = cluster_with_scipy(table[["Latitude", "Longitude"]] * [1, np.cos(np.radians(45.5))], 5)
    assert table["Name"].nunique() == 70
    assert len(set(zip(labels, table["City"], strict=True))) == 5


@pytest.mark.parametrize("method", ["average", "complete", "single"])
def test_feeds_cluster_by_topic(method):
    dataset = load_sample("feeds")
    topics = [feed.url.split("-")[0] for feed in dataset.feeds]
    assert len(topics) == len(list((DATA / "feeds").iterdir())) == 12
    assert dataset.table["link"].str.startswith("https://example.org/").all()
    word_counts = build_word_table(dataset, None)
    labels = cluster_with_scipy(
        word_counts.table.iloc[:, 1:], dataset.defaults.k, method, "correlation"
    )
    assert word_counts.notices == ()
    assert len(set(zip(labels, topics, strict=True))) == len(set(labels)) == len(set(topics)) == 4


def test_unknown_key_error_lists_the_valid_keys():
    with pytest.raises(GroupfinderError, match=r'"iris".*countries.*points3'):
        load_sample("iris")


@pytest.mark.parametrize(
    ("key", "shape", "first_column"),
    [
        ("blogs", (99, 707), "Blog"),
        ("wishes", (35, 501), "Item"),
        ("clubs", (69, 5), "Name"),
        ("points4", (80, 2), "X"),
        ("points3", (60, 2), "X"),
    ],
)
def test_local_and_downloaded_book_samples_are_identical(
    book_server, reference, monkeypatch, key, shape, first_column
):
    monkeypatch.setenv("GROUPFINDER_DATA", str(reference))
    local = load_sample(key)
    assert (local.table.shape, local.table.columns[0]) == (shape, first_column)
    assert book_server.requests == []
    monkeypatch.delenv("GROUPFINDER_DATA")
    for name, (directory, _) in samples.BOOK_FILES.items():
        book_server.routes[f"/{directory}/{name}"] = (reference / "book" / name).read_bytes()
    assert load_sample(key).digest == local.digest
    assert len(book_server.requests) == 1


def test_download_is_cached_and_writes_nothing_to_stderr(
    book_server, synthetic_checksum, monkeypatch, tmp_path, capfd
):
    monkeypatch.setenv("GROUPFINDER_DATA", str(tmp_path))
    clubs = load_map_example()
    assert list(clubs.table) == ["Name", "Street", "City", "Latitude", "Longitude"]
    assert clubs.table["Name"].tolist() == ["Tea & Cake", "Hall"]
    assert load_sample("clubs").digest == clubs.digest
    assert book_server.requests == ["/book/places.txt"] and capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (None, "404"),
        (create_delayed_route(limits.SAMPLE_SECONDS), "too long"),
        (b"changed", "not the expected"),
    ],
)
def test_failed_download_is_not_retried_until_the_retry_interval_ends(
    book_server, synthetic_checksum, monkeypatch, route, reason
):
    install_fake_clock(monkeypatch, book_server)
    book_server.routes["/book/places.txt"] = route
    with pytest.raises(GroupfinderError, match=reason):
        load_sample("clubs")
    book_server.routes["/book/places.txt"] = SYNTHETIC_CLUBS
    venues = load_map_example()
    assert [notice.code for notice in venues.notices] == ["clubs-unavailable"]
    assert venues.table.equals(load_sample("venues").table)
    assert venues.defaults == SAMPLES["clubs"].defaults
    assert len(book_server.requests) == 1
    monkeypatch.setattr(limits, "SAMPLE_RETRY_SECONDS", 0)
    assert load_map_example().title == SAMPLES["clubs"].label


def test_unwritable_cache_is_reported(synthetic_checksum, tmp_path):
    (tmp_path / "cache").write_text("a file where the directory should be")
    with pytest.raises(GroupfinderError, match="could not be saved"):
        load_sample("clubs")
