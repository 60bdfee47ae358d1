"""Reads feed URLs, feed files and feed lists into a Dataset with one row per entry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clustering.core import Dataset, GroupfinderError, Notice
from clustering.runtime import limits
from clustering.sources.feeds.content_type import (
    ContentType,
    contains_feeds,
    decode_text,
    detect_content_type,
)
from clustering.sources.feeds.dataset_builder import build_dataset
from clustering.sources.feeds.parser import FeedResult, parse_feed
from clustering.sources.feeds.urls import extract_opml_urls, split_urls

__all__ = ["contains_feeds", "read_feeds", "split_urls"]


class _Source(NamedTuple):
    """A URL with no content, or a file's name and content."""

    name: str
    content: bytes | None = None


def read_feeds(
    urls: Sequence[str] = (),
    files: Sequence[tuple[str, bytes]] = (),
    *,
    refresh: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Dataset:
    """Read every readable feed, and record the status of each in `Dataset.feeds`.

    `files` holds the names and contents of feeds, OPML lists or plain-text URL lists.
    `progress(done, total)` runs on the calling thread, and may raise to cancel the remaining feeds.
    """
    requested = list(dict.fromkeys(_expand_sources(urls, files)))
    if not requested:
        remedy = "Enter the addresses of some feeds, one on each line."
        raise GroupfinderError("no-feeds", "No feed was given.", remedy)
    sources = requested[: limits.FEEDS]
    results: dict[_Source, FeedResult] = {}

    def report_progress(fetched_count: int = 0) -> None:
        if progress:
            progress(len(results) + fetched_count, len(sources))

    report_progress()
    for source in sources:
        if source.content is not None:
            results[source] = _parse_file(source.content)
            report_progress()
    if feed_urls := [source.name for source in sources if source.content is None]:
        from clustering.sources.feeds.fetching import fetch_feeds

        fetched = fetch_feeds(feed_urls, refresh, report_progress)
        results |= {_Source(url): result for url, result in fetched.items()}

    dataset = build_dataset([(source.name, results[source]) for source in sources])
    if not files:
        dataset = replace(dataset, origin=tuple(feed_urls), is_public=True)
    if len(requested) > len(sources):
        text = f"Only the first {len(sources):,} of the {len(requested):,} feeds were read."
        return replace(dataset, notices=(Notice("too-many-feeds", text), *dataset.notices))
    return dataset


def _expand_sources(urls: Sequence[str], files: Sequence[tuple[str, bytes]]) -> Iterator[_Source]:
    yield from (_Source(url.strip()) for url in urls if url.strip())
    for name, content in files:
        yield from [_Source(url) for url in _parse_url_list(content)] or [_Source(name, content)]


def _parse_url_list(content: bytes) -> list[str]:
    """Return the URLs in an OPML or plain-text list, and [] for any other file."""
    if len(content) > limits.DOWNLOAD_BYTES:
        return []
    text = decode_text(content)
    if (content_type := detect_content_type(text)) is ContentType.OPML:
        return extract_opml_urls(text)
    return split_urls(text) if content_type is ContentType.URL_LIST else []


def _parse_file(content: bytes) -> FeedResult:
    if len(content) > limits.DOWNLOAD_BYTES:
        problem = f"The file is larger than {limits.DOWNLOAD_BYTES / limits.MB:g} MB."
        return GroupfinderError("too-large", problem, "Use a feed with fewer entries.")
    text = decode_text(content)
    if detect_content_type(text) is ContentType.OPML:
        problem = "This list has no feed addresses."
        return GroupfinderError("empty-list", problem, "Export it from your reader again.")
    return parse_feed(text)
