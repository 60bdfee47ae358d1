"""Latent semantic analysis. COMMENTS is synthetic and model-labelled: one string per topic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from clustering import analyse
from clustering.interpretation.keywords import find_keywords
from clustering.preprocessing.text.lsa import LsaTransformer
from clustering.preprocessing.text.term_matrix import convert_to_counts
from clustering.preprocessing.text.vocabulary import Vocabulary, count_tokens
from clustering.sources.samples import load_sample

COMMENTS = {
    "English": [
        """Delivery was late again|The parcel arrived two days late|Courier lost my parcel
        |Slow delivery and no tracking|My parcel was left in the rain|Tracking said delivered
        |The courier was rude|Deliveries never arrive on time|Arrived late and damaged
        |Please use another courier""",
        """Prices are too high|Too expensive for what you get|The price went up again
        |Cheaper elsewhere, and better value|Good value for money|Not worth the money
        |More discounts would help with prices|Expensive without a discount|A fair price
        |I would pay less money elsewhere""",
        """The app crashes at login|Cannot log in with my password|Password reset is broken
        |The app is slow|It crashed after the update|Login screen freezes|The update broke the app
        |Screen goes blank in the app|Keeps forgetting my password at login|Freezes and crashes""",
    ],
    "Russian": [
        "Доставка опоздала|Курьер опоздал с доставкой|Курьер потерял посылку|Посылку не доставили",
        "Цены слишком высокие|Высокая цена и нет скидок|Цена выросла|Хочу скидку на эту цену",
    ],
    "Arabic": [
        "الطعام لذيذ في المطعم|المطعم نظيف|طعام بارد في هذا المطعم|كان الطعام مالحا",
        "الفريق فاز في المباراة|مباراة صعبة على اللاعب|اللاعب ترك الفريق|خسر الفريق",
    ],
    "Hindi": [
        "खाना बहुत स्वादिष्ट था|खाना ठंडा था|चाय ठंडी थी और खाना भी|चाय स्वादिष्ट है",
        "टीम ने मैच जीता|क्रिकेट का मैच कल है|यह क्रिकेट की टीम है|टीम हार गई",
    ],
    "Chinese": [
        "快递太慢了|快递把包裹弄丢了|我的包裹还没有到|包裹被快递压坏了",
        "价格太贵了|这个价格没有折扣|希望有更多折扣|价格比别家贵",
    ],
    "Japanese": [
        "配送が遅いです|荷物の配送が遅れた|荷物が届かない|配送で荷物が壊れた",
        "アプリが落ちる|アプリにログインできない|ログイン画面が固まる|アプリの画面が暗い",
    ],
}


def build_term_matrix(texts):
    tokens = count_tokens(texts)
    return Vocabulary.fit(tokens).transform(tokens)


def compute_vectors(values):
    counts = convert_to_counts(values)
    transformer, vectors = LsaTransformer.fit_transform(counts)
    np.testing.assert_array_equal(transformer.transform(counts), vectors)
    return vectors


def compute_labels(counts, k, seed=0):
    settings = {"algorithm": "kmeans", "distance": "cosine", "scale": "none"}
    return np.array(analyse(compute_vectors(counts), k=k, seed=seed, **settings).labels) - 1


@pytest.mark.parametrize("language", COMMENTS)
def test_short_comments_cluster_by_topic(language):
    comments = pd.Series(COMMENTS[language]).str.split("|").explode()
    # No word links the English comments on "price" to those on "value" and "money".
    k = len(COMMENTS[language]) + (language == "English")
    labels = compute_labels(build_term_matrix(comments).counts, k)
    assert comments.index.to_series().groupby(labels).nunique().tolist() == [1] * k


@pytest.mark.parametrize("language", COMMENTS)
def test_second_language_gives_a_notice(language):
    def list_notice_codes(*languages):
        comments = pd.Series([topic for name in languages for topic in COMMENTS[name]])
        table = pd.DataFrame({"comment": comments.str.split("|").explode().tolist()})
        return [notice.code for notice in analyse(table, text="comment").notices]

    assert "mixed-languages" not in list_notice_codes(language)
    assert "mixed-languages" in list_notice_codes(
        language, "Russian" if language == "English" else "English"
    )


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=30), elements=st.integers(0, 3)))
def test_vectors_are_unit_or_zero_and_equal_for_sparse_input(counts):
    # Vocabulary.fit rejects a corpus without terms.
    assume(counts.any())
    vectors = compute_vectors(counts)
    assert vectors.dtype == np.float64 and vectors.shape[1] >= 2
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), counts.any(axis=1))
    np.testing.assert_array_equal(vectors, compute_vectors(sparse.csr_matrix(counts)))


@pytest.mark.parametrize("texts", [["tea", "jam"], ["tea jam " * 12_500, "tea oak " * 12_500]])
def test_two_texts_get_different_clusters(texts):
    assert sorted(compute_labels(build_term_matrix(pd.Series(texts)).counts, 2)) == [0, 1]


def test_texts_without_shared_terms_give_k_clusters():
    assert len(set(compute_labels(np.eye(40), 4))) == 4


def test_equal_texts_get_equal_vectors():
    vectors = compute_vectors(np.tile([[1, 2, 0, 0], [0, 1, 1, 3]], (20, 1)))
    assert len(np.unique(vectors, axis=0)) == 2


def test_nan_and_negative_counts_are_zero_and_input_is_unchanged():
    counts = sparse.csr_array(np.array([[1, np.nan], [-1, 2]], np.float32))
    np.testing.assert_array_equal(compute_vectors(counts), compute_vectors([[1, 0], [0, 2]]))
    assert counts[1, 0] == -1


def test_sample_feeds_cluster_by_topic():
    texts = load_sample("feeds").table.groupby("feed", sort=False)["text"].agg(" ".join)
    assert (
        adjusted_rand_score(np.arange(12) // 3, compute_labels(build_term_matrix(texts).counts, 4))
        == 1
    )


def test_bbc_clusters_and_keywords_match_the_topics(reference):
    bbc = pd.read_csv(reference / "text" / "bbc_news.csv")
    corpus = build_term_matrix(bbc["text"])
    for seed in range(5):
        labels = compute_labels(corpus.counts, 5, seed)
        assert adjusted_rand_score(bbc["label"], labels) >= 0.9
    expected_keywords = {
        "business": {"market", "growth", "bank", "company", "economy"},
        "entertainment": {"film", "star", "award"},
        "politics": {"election", "party", "labour"},
        "sport": {"match", "cup", "coach"},
        "tech": {"technology", "computer", "software"},
    }
    for label, words in enumerate(find_keywords(corpus.counts, corpus.words, labels, 3)):
        assert len(expected_keywords[bbc["label"][labels == label].mode()[0]] & set(words)) >= 2


def test_word_count_table_clusters_by_topic(reference):
    blogs = pd.read_csv(reference / "book" / "blogdata.txt", sep="\t", index_col=0)
    labels = pd.Series(compute_labels(blogs.to_numpy(), 6), blogs.index)
    keywords = find_keywords(blogs.to_numpy(), list(blogs), labels)
    assert labels["Google Operating System"] == labels["Search Engine Watch Blog"]
    assert "google" in keywords[labels["Google Operating System"]][:3]
    assert {"bush", "iraq"} <= set(keywords[labels["Daily Kos"]])
