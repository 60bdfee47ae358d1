"""The feed × word count table."""

from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering import analyse
from clustering.core import Dataset, Feed, GroupfinderError, Notice, Role, Settings
from clustering.preprocessing.text.word_counts import DEFAULT_FREQUENCY_RANGE, build_word_table
from clustering.runtime import limits
from clustering.sources.samples import load_sample
from clustering.sources.tables import read_table


def build_feed_dataset(*texts):
    """Return a dataset with one single-entry feed per text."""
    rows = [(f"Feed {n}", "", "", text) for n, text in enumerate(texts)]
    return Dataset(
        "Feeds",
        pd.DataFrame(rows, columns=["feed", "title", "link", "text"]),
        feeds=tuple(Feed("url", row[0], 1) for row in rows),
    )


def list_words(dataset):
    return list(dataset.table)[1:]


def test_titles_and_texts_of_all_entries_are_counted():
    rows = [
        ("Z", "Cat", "http://a.test/dog", "cat dog"),
        ("A", None, "", "feed"),
        ("Z", "cat", "", ""),
    ]
    dataset = Dataset("Pets", pd.DataFrame(rows, columns=["feed", "title", "link", "text"]))
    table = build_word_table(dataset, (0, 1)).table
    assert table.to_dict("list") == {
        "Feed": ["Z", "A"],
        "cat": [3, 0],
        "dog": [1, 0],
        "feed": [0, 1],
    }
    assert set(table.dtypes.iloc[1:].astype(str)) == {"float64"}


def test_bounds_are_exclusive_and_a_feed_without_words_keeps_its_row():
    frequencies = {"one": 1, "two": 2, "four": 4, "five": 5, "ten": 10}
    dataset = build_feed_dataset(
        *(" ".join(word for word in frequencies if n < frequencies[word]) for n in range(10))
    )
    result = build_word_table(dataset, None)
    assert list_words(result) == ["four", "two"] and result.notices == ()
    assert result.table.iloc[-1].tolist() == ["Feed 9", 0, 0]
    assert list_words(build_word_table(dataset, (0.4, 1.0))) == ["ten", "five"]


@given(
    st.lists(st.lists(st.sampled_from("abcdef")), min_size=1, max_size=20),
    st.integers(0, 9),
    st.integers(1, 10),
)
def test_counts_match_exact_arithmetic(documents, low, high):
    frequencies = {word: sum(word in document for document in documents) for word in "abcdef"}
    deciles = {word: Fraction(10 * count, len(documents)) for word, count in frequencies.items()}
    expected_words = [
        word for word, decile in deciles.items() if low < decile and (decile < high or high == 10)
    ]
    dataset = build_feed_dataset(*map(" ".join, documents))
    if expected_words:
        table = build_word_table(dataset, (low / 10, high / 10)).table.drop(columns="Feed")
        expected = {word: [tokens.count(word) for tokens in documents] for word in expected_words}
        assert table.to_dict("list") == expected
    else:
        with pytest.raises(GroupfinderError):
            build_word_table(dataset, (low / 10, high / 10))


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["the cat"], ["cat", "the"]),
        (["the cat", "the dog"], ["the", "cat", "dog"]),
        (["the cat", "the cat", "the dog"], ["cat", "dog"]),
        (["the cat", "the cat", "the dog", "the dog bone"], ["cat", "dog", "bone"]),
    ],
)
def test_default_range_is_widened_for_few_feeds(texts, words):
    result = build_word_table(build_feed_dataset(*texts), None)
    assert list_words(result) == words
    assert [notice.code for notice in result.notices] == ["word-share-widened"]


def test_no_words_error_names_the_cause():
    with pytest.raises(GroupfinderError, match="more than 10% and fewer than 50% of the 2 feeds"):
        build_word_table(build_feed_dataset("the cat", "the dog"), DEFAULT_FREQUENCY_RANGE)
    with pytest.raises(GroupfinderError, match="hold no words"):
        build_word_table(build_feed_dataset("1", "2"), None)


def test_word_limit_keeps_the_highest_document_frequencies(monkeypatch):
    monkeypatch.setattr(limits, "WORDS", 2)
    result = build_word_table(build_feed_dataset("a a a a y z", "y z", "z b"), (0, 1))
    assert list_words(result) == ["z", "y"]
    assert [notice.code for notice in result.notices] == ["words-capped"]


def test_dataset_metadata_is_preserved():
    notices = (Notice("dead-feeds", "One is dead."),)
    defaults = Settings(k=3, distance="cosine")
    dataset = replace(
        build_feed_dataset("a", "b"), notices=notices, description="About", defaults=defaults
    )
    result = build_word_table(dataset, (0, 1))
    assert (result.title, result.description, result.notices) == ("Feeds", "About", notices)
    roles = {"Feed": Role.NAME, "a": Role.NUMERIC, "b": Role.NUMERIC}
    assert result.defaults == Settings(k=3, distance="pearson", scale="none", roles=roles)
    assert result.feeds == ()


def test_header_keywords_stay_features():
    result = build_word_table(
        build_feed_dataset("id lat lon", "id id lon lon", "id id id lat"), (0, 1)
    )
    assert sorted(analyse(result, k=2).columns) == ["id", "lat", "lon"]


def test_table_round_trips_through_tsv():
    table = build_word_table(load_sample("feeds"), None).table
    content = table.to_csv(sep="\t", index=False).encode()
    pd.testing.assert_frame_equal(read_table(content, "words.tsv").table, table)
