import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.sources.feeds.html_text import extract_text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>one</p><p>two<br>three</p>four", "one two three four"),
        ("<table><tr><td>a</td><td>b</td></tr></table><ul><li>c<li>d</ul>", "a b c d"),
        ("un<b>believ</b><!-- note -->able &eacute;t&#233;", "unbelievable été"),
        ("<style>p{}</style>a<script>let x = '<p>'</script>b", "a b"),
        ('a<p style="margin-top:5000000em">b', "a b"),
        ("1 < 2 & café", "1 < 2 & café"),
        ("<!-- nothing -->", ""),
    ],
)
def test_markup_is_removed(markup, expected):
    assert extract_text(markup) == expected


def test_text_after_many_unclosed_tags_is_kept():
    assert extract_text("<div>a" * 500).split() == ["a"] * 500


@given(st.text(st.sampled_from('<>/!-&;#ab \x00\x0b\ud800\uffff"=:?[')))
def test_whitespace_is_collapsed_for_any_markup(markup):
    text = extract_text(markup)
    assert text == " ".join(text.split())
