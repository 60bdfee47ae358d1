"""Detecting whether a file or a download is a feed, a list of feeds or a web page."""

import re
from enum import Enum, auto

from clustering.sources.encoding import detect_encoding
from clustering.sources.feeds.urls import is_url_list

_SAMPLE_LENGTH = 8192
_ROOT_TAG = re.compile(
    r"(?is)<!--.*?(?:-->|\Z)|<(?:\w+:)?(rss|feed|rdf|opml|html|head|body)(?=[\s>/])"
)
# Server warnings may precede the declaration.
_XML_DECLARATION = re.compile(r"^<\?xml\s", re.MULTILINE)
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')


class ContentType(Enum):
    XML_FEED = auto()
    JSON_FEED = auto()
    OPML = auto()
    URL_LIST = auto()
    WEB_PAGE = auto()
    OTHER = auto()


_ROOT_TYPES = {
    "rss": ContentType.XML_FEED,
    "feed": ContentType.XML_FEED,
    "rdf": ContentType.XML_FEED,
    "opml": ContentType.OPML,
}


def contains_feeds(content: bytes) -> bool:
    """Return whether `content` is a feed or a list of feeds, as opposed to a table."""
    content_type = detect_content_type(decode_text(content[:_SAMPLE_LENGTH]))
    if content_type is ContentType.OTHER and content.lstrip(b" \r\n\t")[:1] == b"{":
        # In a JSON Feed with sorted keys, "version" comes last.
        content_type = detect_content_type("{" + decode_text(content[-_SAMPLE_LENGTH:]))
    return content_type not in (ContentType.WEB_PAGE, ContentType.OTHER)


def decode_text(content: bytes) -> str:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        # chardet rules out UTF-8 for one invalid sequence, so first try without that sequence.
        rest = content[: error.start] + content[error.end :]
        if not rest.isascii() and "utf-8" in (detect_encoding(rest, ["utf-8", "cp1252"]) or ""):
            return content.decode("utf-8-sig", errors="replace")
    return content.decode(detect_encoding(content) or "utf-8", errors="replace")


def detect_content_type(text: str) -> ContentType:
    head = text[:_SAMPLE_LENGTH].lstrip()
    if head.startswith("{"):
        return ContentType.JSON_FEED if _JSON_FEED.search(text) else ContentType.OTHER
    if (head.startswith("<") and not head.startswith("<http")) or _XML_DECLARATION.search(head):
        root = _find_root_tag(text)
        return (
            _ROOT_TYPES.get(root[1].lower(), ContentType.WEB_PAGE) if root else ContentType.WEB_PAGE
        )
    return ContentType.URL_LIST if is_url_list(head) else ContentType.OTHER


def strip_xml_prolog(text: str) -> str:
    """Drop the XML prolog: server warnings, and entity definitions that can expand to gigabytes."""
    root = _find_root_tag(text)
    return text[root.start() :] if root else text


def _find_root_tag(text: str) -> re.Match[str] | None:
    return next((match for match in _ROOT_TAG.finditer(text) if match[1]), None)
