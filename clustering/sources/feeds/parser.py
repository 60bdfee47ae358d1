"""Parses the title and entries of one RSS, Atom or JSON feed to plain text."""

import io
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import regex

from clustering.core import GroupfinderError
from clustering.runtime import limits
from clustering.sources.feeds.content_type import ContentType, detect_content_type, strip_xml_prolog
from clustering.sources.feeds.html_text import collapse_whitespace, extract_text
from clustering.sources.feeds.urls import resolve_http_url

_MAX_TITLE_LENGTH = 200
# feedparser's time grows with the tag count, so the commonest unused elements are removed first.
# CDATA sections and comments are matched only to skip their content.
_UNUSED_ELEMENTS = regex.compile(
    r"""<(?: (?: !\[CDATA\[.*?(?:]]>|\Z) | !--.*?(?:-->|\Z) ) (*SKIP)(*FAIL)
       | (pubDate|published|updated|category|comments|enclosure|author|name|uri|email
         | dc:(?:creator|date|subject) | (?:wfw|slash|thr|prism):\w+ | media:thumbnail
         | itunes:(?:author|duration|explicit|image|keywords|episode|episodeType) )
         (?:\s[^<>]*)? (?: /> | > (?:<!\[CDATA\[[^<\]]*]]>|[^<]*) </\1> ) )""",
    regex.VERBOSE | regex.DOTALL,
)


class Entry(NamedTuple):
    title: str
    link: str
    text: str


@dataclass(frozen=True)
class ParsedFeed:
    title: str
    entries: tuple[Entry, ...]
    is_truncated: bool


# An error is returned, not raised, because the other feeds are still read.
FeedResult = ParsedFeed | GroupfinderError


def parse_feed(text: str, base_url: str = "") -> FeedResult:
    """Relative links are resolved against `base_url`."""
    content_type = detect_content_type(text)
    if content_type in (ContentType.OPML, ContentType.URL_LIST):
        problem = "This is a list of feeds, not a feed."
        return GroupfinderError("not-a-feed", problem, "Save it and upload the file.")
    if content_type not in (ContentType.XML_FEED, ContentType.JSON_FEED):
        problem = (
            f"This is {'a web page, ' if content_type is ContentType.WEB_PAGE else ''}not a feed."
        )
        remedy = "Look on the site for a link named RSS or Feed."
        return GroupfinderError("not-a-feed", problem, remedy)
    parse_text = _parse_json_feed if content_type is ContentType.JSON_FEED else _parse_xml_feed
    try:
        feed = parse_text(text, base_url)
    except Exception:  # feedparser raises errors of many types on malformed input.
        remedy = "See whether the site offers another feed."
        return GroupfinderError("damaged-feed", "The feed is damaged.", remedy)
    if not feed.entries:
        return GroupfinderError("empty-feed", "The feed has no entries.", "Use another feed.")
    return feed


def _parse_xml_feed(text: str, base_url: str) -> ParsedFeed:
    import feedparser

    text = strip_xml_prolog(text)
    # feedparser tolerates a truncated document.
    if excess_tag := next(islice(re.finditer("<[^/]", text), limits.FEED_TAGS, None), None):
        text = text[: excess_tag.start()]
    # feedparser would open anything but a stream as a path or a URL.
    stream = io.BytesIO(_UNUSED_ELEMENTS.sub("", text).encode())
    # Sanitising takes most of feedparser's time, and is redundant: all markup is removed below.
    parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    entries = (
        Entry(
            _get_xml_text(entry.get("title_detail")),
            resolve_http_url(entry.get("link", ""), base_url),
            max(map(_get_xml_text, entry.get("content", [])), key=len, default="")
            or _get_xml_text(entry.get("summary_detail") or {"value": entry.get("summary", "")}),
        )
        for entry in parsed.entries
    )
    feed = _apply_limits(_get_xml_text(parsed.feed.get("title_detail")), entries)
    return replace(feed, is_truncated=True) if excess_tag else feed


def _get_xml_text(detail: Mapping[str, str] | None) -> str:
    if not detail:
        return ""
    is_plain_text = detail.get("type") == "text/plain"
    return collapse_whitespace(detail["value"]) if is_plain_text else extract_text(detail["value"])


def _parse_json_feed(text: str, base_url: str) -> ParsedFeed:
    feed = json.loads(text, strict=False)
    entries = (
        Entry(
            _get_json_text(item, "title"),
            resolve_http_url(_get_json_text(item, "url", "external_url"), base_url),
            extract_text(_get_json_text(item, "content_html"))
            or _get_json_text(item, "content_text", "summary"),
        )
        for item in feed.get("items") or []
        if isinstance(item, dict)
    )
    return _apply_limits(_get_json_text(feed, "title"), entries)


def _get_json_text(record: Mapping[str, Any], *keys: str) -> str:
    """Return the first non-empty string among the values of `keys`, or ""."""
    values = (value for key in keys if isinstance(value := record.get(key), str))
    # JSON can encode a lone surrogate, which a DataFrame cannot store.
    texts = (collapse_whitespace(value.encode(errors="ignore").decode()) for value in values)
    return next(filter(None, texts), "")


def _apply_limits(title: str, entries: Iterable[Entry]) -> ParsedFeed:
    title = title[:_MAX_TITLE_LENGTH]
    kept: list[Entry] = []
    remaining_length = limits.FEED_CHARACTERS
    for entry in entries:
        if len(kept) == limits.FEED_ENTRIES:
            return ParsedFeed(title, tuple(kept), is_truncated=True)
        if (length := sum(map(len, entry))) > remaining_length:
            link = entry.link if len(entry.link) <= remaining_length else ""
            text = entry.text[: remaining_length - len(link)]
            kept.append(Entry(entry.title[:_MAX_TITLE_LENGTH], link, text))
            return ParsedFeed(title, tuple(kept), is_truncated=True)
        kept.append(entry)
        remaining_length -= length
    return ParsedFeed(title, tuple(kept), is_truncated=False)
