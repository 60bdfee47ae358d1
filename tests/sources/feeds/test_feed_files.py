"""Tests of detecting and parsing feed files."""

import json
import subprocess
import sys

import pytest

from clustering.core import GroupfinderError
from clustering.runtime import limits
from clustering.runtime.paths import DASHBOARD
from clustering.sources.feeds import contains_feeds, read_feeds

CONTENT_NAMESPACE = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'


def build_rss(*items, title="Blog"):
    body = "".join(f"<item>{item}</item>" for item in items)
    channel = f"<channel><title>{title}</title>{body}</channel>"
    return f'<rss version="2.0" {CONTENT_NAMESPACE}>{channel}</rss>'


def build_json_feed(*items):
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Blog", "items": items}
    return json.dumps(feed, sort_keys=True)


def read_texts(*texts):
    return read_feeds(files=[(f"{n}.xml", text.encode()) for n, text in enumerate(texts)])


def test_entry_becomes_a_row_with_its_full_content():
    table = read_texts(
        build_rss(
            "<title>Fish &amp;amp; chips</title><link>https://example.org/?a=1&amp;b=2</link>"
            "<description>Teaser</description>"
            "<content:encoded><![CDATA[<p>All</p><p>of it</p>]]></content:encoded>"
        )
    ).table
    assert table.to_dict("records") == [
        {
            "feed": "Blog",
            "title": "Fish & chips",
            "link": "https://example.org/?a=1&b=2",
            "text": "All of it",
        }
    ]


def test_unused_elements_are_removed_except_inside_cdata():
    unused = "<category><![CDATA[a]]></category><enclosure url='b'/><pubDate>c</pubDate>"
    item = f"{unused}<description><![CDATA[<name>Kept</name>]]></description>{unused}"
    assert read_texts(build_rss(item)).table["text"].tolist() == ["Kept"]


def test_plain_text_is_not_parsed_as_html():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><title>The &lt;b&gt; tag</title>
    <entry><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>a</p><p>b</p></div>
    </content></entry></feed>"""
    assert read_texts(atom).table.loc[0, ["feed", "text"]].tolist() == ["The <b> tag", "a b"]


@pytest.mark.parametrize("link", ["javascript:f()", "data:text/html,a", "/relative", "http://"])
def test_only_absolute_http_links_are_kept(link):
    table = read_texts(build_rss(f"<link>{link}</link>"), build_json_feed({"url": link})).table
    assert table["link"].tolist() == ["", ""]


def test_duplicate_titles_are_numbered_and_incomplete_entries_are_kept():
    items = ("<title>Only title</title>", "<description>Only text</description>", "")
    dataset = read_texts(
        build_rss(*items),
        build_rss(*items, title="Blog (2)"),
        build_rss(*items),
        build_rss(*items, title=""),
    )
    names = ["Blog", "Blog (2)", "Blog (3)", "3.xml"]
    assert [(feed.title, feed.entry_count) for feed in dataset.feeds] == [
        (name, 3) for name in names
    ]
    assert dataset.table["feed"].unique().tolist() == names
    assert dataset.table["title"].tolist() == ["Only title", "", ""] * 4
    assert dataset.table["text"].tolist() == ["", "Only text", ""] * 4


def test_numbered_duplicate_never_takes_the_title_of_a_later_feed():
    dataset = read_texts(*(build_rss("", title=title) for title in ("A", "A", "A (2)")))
    assert [feed.title for feed in dataset.feeds] == ["A", "A (3)", "A (2)"]
    assert dataset.table["feed"].tolist() == ["A", "A (3)", "A (2)"]


def test_json_feed_tolerates_invalid_values():
    invalid_item = {"title": 7, "url": None, "content_text": "a <b> \ud83d"}
    table = read_texts(
        build_json_feed({"content_html": "<p>x</p>", "summary": "y"}, invalid_item, "not an object")
    ).table
    assert table["text"].tolist() == ["x", "a <b>"]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("utf-16", "Café"), ("utf-8-sig", "Café"), ("koi8-r", "Новости"), ("shift_jis", "日本語")],
)
def test_declared_encoding_is_decoded(encoding, title):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + build_rss("", title=title)
    assert contains_feeds(text.encode(encoding))
    assert read_feeds(files=[("feed", text.encode(encoding))]).feeds[0].title == title


@pytest.mark.parametrize("title", ["Café crème", "Новости", "日本語"])
@pytest.mark.parametrize("invalid_bytes", [b"\x92", b"\xe2\x80"])
def test_invalid_utf8_byte_does_not_corrupt_other_characters(title, invalid_bytes):
    content = build_rss("<title>It?s</title>", title=title).encode().replace(b"?", invalid_bytes)
    table = read_feeds(files=[("feed", content)]).table
    assert table.loc[0, ["feed", "title"]].tolist() == [title, "It\ufffds"]


def test_single_latin_1_accent_is_not_treated_as_invalid_utf8():
    text = '<?xml version="1.0" encoding="iso-8859-1"?>' + build_rss("", title="Café")
    assert read_feeds(files=[("feed", text.encode("latin-1"))]).feeds[0].title == "Café"


@pytest.mark.parametrize(
    "warning",
    [
        "\nWarning: Undefined variable $a in /var/www/feed.php on line 3\n",
        "<br />\n<b>Deprecated</b>: f() in <b>/var/www/feed.php</b> on line <b>3</b><br />\n",
    ],
)
def test_server_warning_before_the_feed_is_skipped(warning):
    text = warning + '<?xml version="1.0"?>\n' + build_rss("<title>Post</title>")
    assert contains_feeds(text.encode())
    assert read_texts(text).table["title"].tolist() == ["Post"]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "file").write_text("secret")
    definitions = (
        f'<!ENTITY a "{"word " * 99}">\n<!ENTITY b SYSTEM "{(tmp_path / "file").as_uri()}">'
    )
    feed = f"<!DOCTYPE rss [\n{definitions}\n]>" + build_rss("<description>x &a; &b;</description>")
    assert read_texts(feed).table["text"].tolist() == ["x &a; &b;"]


def test_content_is_never_opened_as_a_path(tmp_path):
    (tmp_path / "feed.xml").write_text(build_rss("<title>secret</title>"))
    with pytest.raises(GroupfinderError, match="not a feed"):
        read_texts(str(tmp_path / "feed.xml"))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a feed"),
        ("<!doctype html><html><body>Hello", "web page"),
        (build_rss(), "no entries"),
        (build_rss("<title>&#99999999999;</title>"), "damaged"),
        ('{"version": "https://jsonfeed.org/version/1", "items": [', "damaged"),
        ("<opml><body/></opml>", "no feed addresses"),
    ],
)
def test_invalid_file_is_reported_and_other_feeds_are_read(text, reason):
    dataset = read_texts(text, build_rss("<title>Fine</title>"))
    assert reason in dataset.feeds[0].problem
    assert dataset.table["title"].tolist() == ["Fine"]
    (notice,) = dataset.notices
    assert notice.code == "dead-feeds" and "0.xml" in notice.text and reason in notice.text


def test_error_lists_each_reason_if_no_feed_is_read():
    with pytest.raises(GroupfinderError, match=r"0\.xml: .*no entries.* 1\.xml: .*web page"):
        read_texts(build_rss(), "<html></html>")
    with pytest.raises(GroupfinderError, match="No feed was given"):
        read_feeds([" "])


def test_feed_is_truncated_at_the_tag_limit(monkeypatch):
    monkeypatch.setattr(limits, "FEED_TAGS", 7)
    dataset = read_texts(build_rss(*(f"<title>{title}</title>" for title in "abcd")))
    assert dataset.table["title"].tolist() == ["a", "b"]
    assert [notice.code for notice in dataset.notices] == ["feeds-shortened"]


def test_limits_are_enforced_and_reported(monkeypatch):
    monkeypatch.setattr(limits, "FEED_ENTRIES", 3)
    monkeypatch.setattr(limits, "FEED_CHARACTERS", 50)
    monkeypatch.setattr(limits, "FEEDS", 4)
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 1000)
    dataset = read_texts(
        build_rss(*[""] * 3, title="Fits"),
        build_rss(*[""] * 9, title="Many"),
        build_rss(f"<description>{'a' * 80}</description>", title="Long"),
        build_rss("a" * 1000),
        build_rss("", title="Excess"),
    )
    assert [feed.entry_count for feed in dataset.feeds] == [3, 3, 1, 0]
    assert dataset.table["text"].iloc[-1] == "a" * 50
    notices = {notice.code: notice.text for notice in dataset.notices}
    assert "first 4 of the 5" in notices["too-many-feeds"]
    assert notices["feeds-shortened"].endswith(": Many and Long.")
    assert "larger than" in notices["dead-feeds"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n<!-- <html> -->" + build_rss(), True),
        (build_json_feed({"content_text": "é" * 20_000}), True),
        ("<?xml version='1.0'?><opml>", True),
        ("address\nhttps://a.test/rss\nb.test/feed\n", True),
        ('{"type": "FeatureCollection", "features": []}', False),
        ("<html><table><tr><td>feed", False),
        ("site,visits\nhttps://a.test/,3\nhttps://b.test/,4\n", False),
        ("https://a.test/?q\t3\nhttps://b.test/?q\t4\n", False),
        ("tag,uses\n<rss >,3\n", False),
        ('name,body\na,"<?xml version=""1.0""?><rss >"\n', False),
        ("1.5\n2.5\n", False),
        ("", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_feeds_are_distinguished_from_tables(text, expected):
    assert contains_feeds(text.encode()) is expected


def test_every_reference_file_is_classified_correctly(reference):
    files = {path for path in reference.glob("*/*") if path.is_file()}
    feeds = {*reference.glob("feeds/*"), reference / "book" / "feedlist.txt"}
    assert {path for path in files if contains_feeds(path.read_bytes())} == feeds


def test_network_libraries_are_imported_lazily():
    program = "import sys, clustering.sources.samples; print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", program], cwd=DASHBOARD, capture_output=True)
    modules = set(process.stdout.decode().split())
    assert "clustering.sources.feeds" in modules
    assert not modules & {"requests", "feedparser", "pooch", "plotly.express"}
