import csv
import socket
import threading
import time

import pytest

from clustering.runtime import limits
from clustering.sources.feeds import fetching, read_feeds
from clustering.sources.http_client import fetch_url
from support.http_server import (
    WAIT_TIMEOUT,
    create_redirect_route,
    stall_response,
    start_http_server,
)


def build_feed(title):
    item = "<item><title>Post</title><link>post</link></item>"
    return f"<rss><channel><title>{title}</title>{item}</channel></rss>".encode()


@pytest.fixture
def server(monkeypatch):
    """One server with the host names 127.0.0.1, a.test, b.test and c.test."""
    getaddrinfo = socket.getaddrinfo

    def resolve_to_loopback(_host, *args, **kwargs):
        return getaddrinfo("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_to_loopback)
    # No download may time out while a route is waiting for a condition.
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 2 * WAIT_TIMEOUT)
    fetching._cache.clear()
    with start_http_server({"/a": build_feed("A"), "/b": build_feed("B")}) as server:
        hosts = [server.host, *(f"{name}.test:{server.server_port}" for name in "abc")]
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", ",".join(hosts))
        yield server


def add_routes(server, host, url_count, route):
    server.routes |= {f"/{host}/{n}": route for n in range(url_count)}
    return [f"http://{host}.test:{server.server_port}/{host}/{n}" for n in range(url_count)]


def test_reference_feeds_have_the_expected_title_and_entry_count(server, reference):
    with (reference / "expected" / "feeds.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert len(expected) == 32
    for row in expected:
        server.routes[f"/{row['file']}"] = (reference / "feeds" / row["file"]).read_bytes()
        dataset = read_feeds([server.get_url(f"/{row['file']}")])
        assert (dataset.feeds[0].title, len(dataset.table)) == (row["title"], int(row["entries"]))
        assert dataset.notices == ()


def test_failures_are_isolated_and_reported_in_input_order(server, monkeypatch):
    def fetch_with_short_stall_timeout(url):
        return fetch_url(url, 0.1 if url.endswith("/stalls") else None)

    monkeypatch.setattr(fetching, "fetch_url", fetch_with_short_stall_timeout)
    server.routes |= {
        "/stalls": stall_response,
        "/loops": create_redirect_route("/loops"),
        "/page": b"<html><body>Hello</body></html>",
        "/raises": build_feed("&#99999999999;"),
        "/binary": bytes(range(256)),
    }
    reasons = {
        "/stalls": "too long",
        "/loops": "keeps sending",
        "/page": "web page",
        "/raises": "damaged",
        "/binary": "not a feed",
        "/missing": "404",
    }
    urls = [server.get_url("/a"), *map(server.get_url, reasons), "http://[", server.get_url("/b")]
    dataset = read_feeds(urls)
    assert [status.url for status in dataset.feeds] == urls
    for status, reason in zip(dataset.feeds[1:-1], [*reasons.values(), "not a web"], strict=True):
        assert reason in status.problem
        assert status.url in dataset.notices[0].text
    assert dataset.table["feed"].tolist() == ["A", "B"]


def test_url_may_have_non_ascii_characters_whitespace_and_no_scheme(server):
    server.routes["/café/rss"] = build_feed("Café")
    table = read_feeds([f"  {server.host}/café/rss "]).table
    assert table.loc[0, ["feed", "link"]].tolist() == ["Café", server.get_url("/café/post")]


def test_urls_lists_and_files_are_merged_without_duplicates(server):
    server.routes["/c"] = build_feed("C")
    opml = "<opml>" + "".join(
        f'<outline xmlUrl="{server.get_url(path)}"/>' for path in ("/b", "/a")
    )
    files = [
        ("x.opml", opml.encode()),
        ("x", build_feed("X")),
        ("x.txt", server.get_url("/c").encode("utf-16")),
    ]
    dataset = read_feeds([server.get_url("/a")], files)
    assert [status.title for status in dataset.feeds] == ["A", "B", "X", "C"]
    assert sorted(server.requests) == ["/a", "/b", "/c"]


def build_page(feed_url):
    links = '<link rel="stylesheet" href="b"><link rel="alternate" type="application/rss+xml"'
    return f'<!doctype html><html><head>{links} href="{feed_url}"></head></html>'.encode()


def test_feed_is_discovered_from_a_page_subject_to_the_ip_filter(server):
    with start_http_server({"/": build_feed("Secret")}) as blocked_server:
        server.routes |= {
            "/": create_redirect_route("/blog/"),
            "/blog/": build_page("rss"),
            "/blog/rss": build_feed("Home"),
            "/private": build_page(blocked_server.get_url()),
            "/circular": build_page("/circular"),
        }
        urls = [server.get_url(path) for path in ("/", "/private", "/circular")]
        home, private, circular = read_feeds(urls).feeds
    assert (home.url, home.title) == (server.get_url("/"), "Home")
    assert "private" in private.problem and blocked_server.requests == []
    assert "web page" in circular.problem


def test_feeds_are_cached_until_refreshed_or_expired_but_failures_are_not(server):
    urls = [server.get_url("/a"), server.get_url("/late")]

    def read_titles(**options):
        return [status.title for status in read_feeds(urls, **options).feeds]

    assert read_titles() == ["A", ""]
    server.routes |= {"/a": build_feed("New"), "/late": build_feed("Late")}
    assert read_titles() == ["A", "Late"]
    assert read_titles(refresh=True) == ["New", "Late"]
    server.routes["/a"] = build_feed("Newer")
    fetching._cache.expire(time.monotonic() + limits.CACHE_SECONDS + 1)
    assert read_titles() == ["Newer", "Late"]


def test_cache_size_is_measured_in_bytes(server):
    server.routes["/long"] = build_feed("Long").replace(b"Post", b"a" * 100_000)
    read_feeds([server.get_url("/long")])
    assert 100_000 < fetching._cache.currsize < 110_000


def test_hosts_are_fetched_concurrently_up_to_the_per_host_limit(server):
    max_per_host = limits.CONCURRENT_DOWNLOADS_PER_HOST
    # Releases only when all three hosts have the maximum url_count of concurrent requests.
    barrier = threading.Barrier(3 * max_per_host, timeout=WAIT_TIMEOUT)
    active_hosts, concurrency_counts = [], []

    def handle_request(handler):
        active_hosts.append(host := handler.headers["Host"])
        concurrency_counts.append(active_hosts.count(host))
        barrier.wait()
        active_hosts.remove(host)
        handler.send_reply(build_feed("A"))

    urls = [
        url for host in "abc" for url in add_routes(server, host, 2 * max_per_host, handle_request)
    ]
    assert len(read_feeds(urls).table) == len(urls)
    assert max(concurrency_counts) == max_per_host


def test_downloads_continue_while_a_feed_is_parsed(server, monkeypatch):
    feed_count = 3 * limits.CONCURRENT_DOWNLOADS_PER_HOST
    all_requested, parse_feed = threading.Event(), fetching.parse_feed

    def handle_request(handler):
        if len(server.requests) == feed_count:
            all_requested.set()
        handler.send_reply(build_feed("A"))

    def parse_after_last_request(text, base_url):
        assert all_requested.wait(WAIT_TIMEOUT)
        return parse_feed(text, base_url)

    monkeypatch.setattr(fetching, "parse_feed", parse_after_last_request)
    assert len(read_feeds(add_routes(server, "a", feed_count, handle_request)).table) == feed_count


def test_slow_host_does_not_starve_other_hosts(server):
    fast_host_done = threading.Event()

    def reply_after_fast_host(handler):
        handler.send_reply(build_feed("Slow"), 200 if fast_host_done.wait(WAIT_TIMEOUT) else 500)

    def record_progress(done_count, _total):
        if done_count >= 3:
            fast_host_done.set()

    urls = add_routes(server, "a", 2 * limits.CONCURRENT_DOWNLOADS, reply_after_fast_host)
    urls += add_routes(server, "b", 3, build_feed("Fast"))
    assert read_feeds(urls, progress=record_progress).notices == ()


def test_progress_increases_to_the_total_on_the_calling_thread(server):
    calls = []
    read_feeds(
        [server.get_url("/a"), server.get_url("/missing")],
        [("x", build_feed("X"))],
        progress=lambda *counts: calls.append((counts, threading.get_ident())),
    )
    counts, thread_ids = zip(*calls, strict=True)
    assert (counts[0], counts[-1]) == ((0, 3), (3, 3)) and list(counts) == sorted(counts)
    assert set(thread_ids) == {threading.get_ident()}


def test_exception_from_progress_cancels_queued_feeds_without_waiting_for_active_ones(server):
    # Streamlit stops a script with a BaseException that is not an Exception.
    class StopScript(BaseException):
        pass

    max_per_host, completed_paths = limits.CONCURRENT_DOWNLOADS_PER_HOST, []
    may_reply = threading.Event()

    def handle_request(handler):
        may_reply.wait(WAIT_TIMEOUT)
        completed_paths.append(handler.path)
        handler.send_reply(build_feed("A"))

    def stop_at_host_limit(_done_count, _total):
        if len(server.requests) >= max_per_host:
            raise StopScript

    existing_threads = set(threading.enumerate())
    with pytest.raises(StopScript):
        read_feeds(add_routes(server, "a", 10, handle_request), progress=stop_at_host_limit)
    assert completed_paths == []
    download_threads = set(threading.enumerate()) - existing_threads
    may_reply.set()
    for thread in download_threads:
        thread.join(WAIT_TIMEOUT)
        assert not thread.is_alive()
    assert len(server.requests) == len(completed_paths) == max_per_host
