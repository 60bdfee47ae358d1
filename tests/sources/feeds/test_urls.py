import pytest

from clustering.sources.feeds import split_urls
from clustering.sources.feeds.content_type import decode_text
from clustering.sources.feeds.urls import extract_opml_urls


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" a.test/rss \r\n\n# note\nb.test\na.test/rss", ["a.test/rss", "b.test"]),
        ("http://a.test, http://b.test;c.test", ["http://a.test", "http://b.test", "c.test"]),
        ('"a.test","b.test"', ["a.test", "b.test"]),
        ("http://a.test/0,,1,00.xml?tags=x,y", ["http://a.test/0,,1,00.xml?tags=x,y"]),
        ("1. Node.js news <https://a.test/é>", ["https://a.test/é"]),
        ("localhost:8000/a 127.0.0.1:8000/b", ["localhost:8000/a", "127.0.0.1:8000/b"]),
        ("my blog", ["my blog"]),
        (" \n", []),
    ],
)
def test_text_is_split_into_urls(text, expected):
    assert split_urls(text) == expected


def test_urls_are_extracted_from_malformed_opml():
    opml = """<opml><outline text="A "b" & <i>c</i>" xmlUrl="http://a.test/?a=1&copy=2&amp;b=3">
    <outline xmlurl = 'http://b.test/' htmlUrl="http://c.test/"/><outline xmlUrl="">"""
    assert extract_opml_urls(opml) == ["http://a.test/?a=1&copy=2&b=3", "http://b.test/"]


@pytest.mark.parametrize(
    ("name", "url_count"), [("rsparser_Subs.opml", 207), ("awesome_Programming.opml", 50)]
)
def test_all_urls_are_extracted_from_reference_opml_files(reference, name, url_count):
    urls = extract_opml_urls(decode_text((reference / "feeds" / name).read_bytes()))
    assert len(urls) == url_count
    assert all(url.startswith("http") for url in urls)
