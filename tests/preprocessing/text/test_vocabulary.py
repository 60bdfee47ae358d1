"""Term matrices of synthetic texts."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from clustering.core import GroupfinderError
from clustering.preprocessing.text import term_matrix
from clustering.preprocessing.text.tokenisation import tokenise_text
from clustering.preprocessing.text.vocabulary import Vocabulary, count_tokens


def build_term_matrix(texts):
    tokens = count_tokens(texts)
    return Vocabulary.fit(tokens).transform(tokens)


def count_words(*texts):
    terms = build_term_matrix(pd.Series(texts, dtype=object))
    rows = terms.counts.toarray()
    return [{word: n for word, n in zip(terms.words, row, strict=True) if n} for row in rows]


@given(st.lists(st.text(st.sampled_from("abÉé ,'(\n\xa0\ud800\x00猫のж1")), min_size=1))
def test_batched_counts_match_counts_per_text(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(term_matrix, "_BATCH_CHARACTERS", 10)
        counts, words = term_matrix.count_terms(texts)
    expected = [
        Counter(w for piece in text.split(" ") for w in tokenise_text(piece)) for text in texts
    ]
    actual = [Counter(dict(zip(words, row, strict=True))) for row in counts.toarray()]
    if "の" in "".join(texts):
        # Kana change the segmentation of nearby Han characters, so compare character counts.
        expected, actual = (
            [Counter("".join(w * int(n) for w, n in row.items())) for row in rows]
            for rows in (expected, actual)
        )
    assert actual == expected


def test_markup_urls_emails_and_stop_words_are_removed():
    page = "<p>The caf&eacute;</p><p>is at https://a.test/menu, me@a.test</p><script>let x</script>"
    assert count_words(page, "I don't drink 2nd-rate tea (www.a.test).") == [
        {"café": 1},
        {"drink": 1, "rate": 1, "tea": 1},
    ]


def test_less_than_sign_is_not_markup():
    assert count_words("price<value &amp; tea") == [{"price": 1, "value": 1, "tea": 1}]


def test_korean_particles_are_stemmed():
    assert count_words("배송이", "그리고 배송은") == [{"배송이": 1}] * 2


def test_inflections_map_to_their_most_frequent_form():
    assert count_words("Studies, study", "studies", "studying") == [
        {"studies": n} for n in (2, 1, 1)
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Research on the computer war", "research computer war"),
        ("Der Hund war nicht in der Küche", "hund küche"),
        ("L'hôtel est près de la gare", "hôtel gare"),
        ("Это была война за деньги", "война деньги"),
        ("ذهب الولد إلى المدرسة في الصباح", "ذهب الولد المدرسة الصباح"),
        ("यह किताब मेज़ पर है", "किताब मेज़"),
        ("我们的足球和他们的音乐", "足球 音乐"),
        ("このホテルの朝食はとてもおいしい", "ホテル 朝食"),
    ],
)
def test_stop_words_are_removed_for_each_language(text, words):
    assert count_words(text) == [dict.fromkeys(words.split(), 1)]


def test_short_texts_use_the_corpus_language_in_a_mixed_corpus():
    english = ["My son has a car", "The car is in the garage", "The door of the car", "car door"]
    rows = count_words(*english, "Le chat est dans la cuisine avec nous", "в театре")
    assert rows[0] == {"son": 1, "car": 1} and rows[3] == {"car": 1, "door": 1}
    assert rows[4:] == [{"chat": 1, "cuisine": 1}, {"театре": 1}]


def test_thai_texts_that_share_a_word_share_terms():
    first, second, unrelated = count_words("ฉันชอบฟุตบอล", "ฟุตบอลสนุก", "อาหารอร่อย")
    assert first.keys() & second.keys() and not first.keys() & unrelated.keys()


def test_missing_and_numeric_cells_give_empty_rows():
    assert count_words(None, "tea", np.nan, 12.5, "") == [{}, {"tea": 1}, {}, {}, {}]
    assert sparse.issparse(build_term_matrix(pd.Series(["tea", None], index=[7, 3])).counts)


@pytest.mark.parametrize("texts", [[], [None], ["12", "the", "https://a.test"]])
def test_corpus_without_words_raises_an_error(texts):
    with pytest.raises(GroupfinderError, match="no words"):
        count_words(*texts)


def test_term_limit_keeps_the_highest_document_frequencies(monkeypatch):
    monkeypatch.setattr("clustering.runtime.limits.TOPIC_WORDS", 2)
    tokens = count_tokens(pd.Series(["jam jam jam tea milk", "tea milk", "tea"]))
    vocabulary = Vocabulary.fit(tokens)
    terms = vocabulary.transform(tokens)
    assert terms.words == ["tea", "milk"] and terms.counts.sum() == 5
    assert [notice.code for notice in vocabulary.notices] == ["words-capped"]
