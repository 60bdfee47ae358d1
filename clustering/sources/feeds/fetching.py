"""Fetches feeds concurrently, with a limit per host and one cache for all sessions."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Collection, MutableMapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from cachetools import TTLCache

from clustering.core import GroupfinderError
from clustering.runtime import limits
from clustering.sources.feeds.content_type import ContentType, decode_text, detect_content_type
from clustering.sources.feeds.parser import FeedResult, ParsedFeed, parse_feed
from clustering.sources.feeds.urls import discover_feed_url
from clustering.sources.http_client import fetch_url, get_host, start_background_task

# Progress is reported this often even if no task completes, so that the caller can cancel.
_POLL_SECONDS = 0.25


def _count_bytes(feed: ParsedFeed) -> int:
    return sum(sys.getsizeof(value) for entry in feed.entries for value in (entry, *entry))


_cache: MutableMapping[str, ParsedFeed] = TTLCache(
    limits.FEED_CACHE_BYTES, limits.CACHE_SECONDS, getsizeof=_count_bytes
)
_cache_lock = threading.Lock()


def fetch_feeds(
    urls: Sequence[str], refresh: bool, progress: Callable[[int], None]
) -> dict[str, FeedResult]:
    """Return the feed or error of each URL. `progress` receives the count of completed URLs."""
    with _cache_lock:
        if refresh:
            for url in urls:
                _cache.pop(url, None)
        results: dict[str, FeedResult] = {url: feed for url in urls if (feed := _cache.get(url))}
    hosts = {url: get_host(url) for url in urls}
    queued = [url for url in urls if url not in results]
    downloading: dict[Future[Any], str] = {}
    parsing: dict[Future[Any], str] = {}
    # Parsing gains nothing from threads, and concurrent parsers would make downloads time out.
    parser_lock = threading.Lock()
    progress(len(results))
    while queued or downloading or parsing:
        # Downloads overlap with parsing, but pause while its backlog is full, to bound memory.
        if len(parsing) < limits.CONCURRENT_DOWNLOADS:
            for url in _select_urls(queued, downloading.values(), hosts):
                queued.remove(url)
                downloading[start_background_task(partial(_download_feed, url))] = url
        for future in wait([*downloading, *parsing], _POLL_SECONDS, FIRST_COMPLETED).done:
            url = (parsing if future in parsing else downloading).pop(future)
            if isinstance(result := future.result(), FeedResult):
                results[url] = result
            else:
                task = partial(_parse_download, url, parser_lock, *result)
                parsing[start_background_task(task)] = url
        progress(len(results))
    return results


def _select_urls(queued: list[str], active: Collection[str], hosts: dict[str, str]) -> list[str]:
    """Skip the hosts that are at their limit, so that a slow host cannot starve the others."""
    download_counts = Counter(hosts[url] for url in active)
    selected = []
    for url in queued:
        if download_counts[hosts[url]] < limits.CONCURRENT_DOWNLOADS_PER_HOST:
            download_counts[hosts[url]] += 1
            selected.append(url)
    return selected[: limits.CONCURRENT_DOWNLOADS - len(active)]


def _download_feed(url: str) -> tuple[str, str] | GroupfinderError:
    """Return the text and its final URL. For a web page, download the feed that it links to."""
    try:
        download = fetch_url(url)
        text = decode_text(download.content)
        if detect_content_type(text) is ContentType.WEB_PAGE and (
            feed_url := discover_feed_url(text, download.final_url)
        ):
            download = fetch_url(feed_url)
            text = decode_text(download.content)
    except GroupfinderError as error:
        # A copy, because the original's traceback would keep the response body in memory.
        return GroupfinderError(error.code, error.problem, error.remedy)
    return text, download.final_url


def _parse_download(url: str, lock: threading.Lock, text: str, final_url: str) -> FeedResult:
    with lock:
        result = parse_feed(text, final_url)
    if isinstance(result, ParsedFeed):
        with _cache_lock:
            _cache[url] = result
    return result
