"""Extracts feed URLs from free text, OPML lists and web pages."""

import html
import re
from urllib.parse import urljoin, urlsplit

from clustering.sources.feeds.html_text import parse_html

_URL = re.compile(
    r"""[a-z]+(?::[a-z]+)?://\S*
    | (?: (?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?    # example.org
        | (?:[\w.-]+|\[[\da-f:]+\]):\d+(?=/)    # localhost:8000/
        | (?:\d+\.){3}\d+(?=/)
      ) (?:[/?]\S*)?""",
    re.IGNORECASE | re.VERBOSE,
)
# A URL can contain a comma or semicolon, so these separate only where another URL starts.
_URL_SEPARATOR = r"""\s+|[,;](?=["']?(?:https?://|(?:[\w-]+\.)+(?!xml|rss|html)[a-z]{2,}\b))"""
_CELL_SEPARATOR = r"[\s,;]+"
_ENCLOSING_CHARACTERS = "\"'<>,;“”"
# OPML exports are often not well-formed XML: descriptions contain unescaped quotes and tags.
_XML_URL_ATTRIBUTE = re.compile(r"""\bxmlUrl\s*=\s*(?:"([^"<]*)"|'([^'<]*)')""", re.IGNORECASE)
_FEED_MIME_TYPES = {"application/rss+xml", "application/atom+xml", "application/feed+json"}


def split_urls(text: str) -> list[str]:
    """Return the distinct URLs in `text`, ignoring any label on the same line as a URL.

    A line without a URL is returned unchanged, so that it is reported as invalid, not dropped.
    """
    results: list[str] = []
    for line in _split_lines(text):
        tokens = _split_tokens(line, _URL_SEPARATOR)
        absolute_urls = [token for token in tokens if "://" in token]
        urls = [token for token in tokens if _URL.fullmatch(token)]
        # A label can resemble a URL, as in "Node.js news https://example.org".
        results += urls if tokens and urls == tokens else absolute_urls or urls or [line]
    return list(dict.fromkeys(results))


def is_url_list(text: str) -> bool:
    """Return whether at least half of the lines contain only URLs."""
    lines = [_split_tokens(line, _CELL_SEPARATOR) for line in _split_lines(text)]
    url_line_count = sum(bool(tokens) and all(map(_URL.fullmatch, tokens)) for tokens in lines)
    return url_line_count > 0 and 2 * url_line_count >= len(lines)


def extract_opml_urls(text: str) -> list[str]:
    values = (double or single for double, single in _XML_URL_ATTRIBUTE.findall(text))
    # Only terminated references: html.unescape alone would turn "?a=1&copy=2" into "?a=1©=2".
    urls = (re.sub(r"&#?\w{1,8};", lambda match: html.unescape(match[0]), url) for url in values)
    return [url.strip() for url in urls if url.strip()]


def discover_feed_url(markup: str, base_url: str) -> str:
    """Return the first feed URL in the <link> elements of a web page, or ""."""
    for link in parse_html(markup).iter("link"):
        is_feed = link.get("type", "").strip().lower() in _FEED_MIME_TYPES
        if is_feed and (url := resolve_http_url(link.get("href", ""), base_url)):
            return url
    return ""


def resolve_http_url(link: str, base_url: str) -> str:
    """Return the absolute HTTP(S) URL, or "". Other schemes, such as javascript:, are unsafe."""
    try:
        url = urlsplit(urljoin(base_url, link.strip()) if link.strip() else "")
    except ValueError:
        return ""
    return url.geturl() if url.scheme in ("http", "https") and url.hostname else ""


def _split_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def _split_tokens(line: str, separator: str) -> list[str]:
    tokens = (token.strip(_ENCLOSING_CHARACTERS) for token in re.split(separator, line))
    return [token for token in tokens if token]
