"""From feeds and columns of text to named topics."""

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clustering import GroupfinderError, analyse, load
from clustering.pipeline.row_queries import build_subset, list_examples
from clustering.runtime.paths import DATA
from tests.oracles import are_same_partition, get_notice_codes

FILES = sorted((DATA / "feeds").iterdir())
TOPICS = [path.name.split("-")[0] for path in FILES]


@pytest.fixture(scope="module")
def feeds():
    return load("sample:feeds")


@pytest.fixture
def comments(feeds):
    return pd.DataFrame({"id": range(48), "said": feeds.table["text"], "url": feeds.table["link"]})


@pytest.mark.parametrize("words", ["topics", "counts"])
def test_feeds_are_clustered_by_topic_with_representative_posts(feeds, words):
    result = analyse(feeds, words=words)
    assert are_same_partition(result.labels, TOPICS)
    for word in ("telescope", "butter", "goal", "soil"):
        assert sum(word in name for name in result.group_names) == 1
    for cluster in result.clusters:
        member_names = [
            name for name, n in zip(result.names, result.labels, strict=True) if n == cluster.number
        ]
        posts = feeds.table[feeds.table["feed"].isin(member_names)]
        assert len(list_examples(result, cluster)) == 4
        assert {example.link for example in list_examples(result, cluster)} <= set(posts["link"])


def test_at_most_three_feeds_are_clustered_by_post():
    three_feeds, four_feeds = analyse(load(FILES[::4])), analyse(load(FILES[::3]))
    assert (three_feeds.settings.by, len(three_feeds.labels)) == ("post", 12)
    assert (four_feeds.settings.by, len(four_feeds.labels)) == ("feed", 4)


def test_transposing_feeds_clusters_their_words(feeds):
    result = analyse(feeds, transpose=True, k=4)
    labels_by_word = dict(zip(result.names, result.labels, strict=True))
    assert (
        labels_by_word["telescope"]
        == labels_by_word["moon"]
        != labels_by_word["butter"]
        == labels_by_word["oven"]
    )


def test_a_table_without_other_features_is_clustered_by_text(comments):
    comments.loc[5, "said"] = "… 42 !"
    comments.loc[0, "url"] = "javascript:alert(1)"
    result = analyse(comments, k=4)
    assert (result.settings.text, result.columns, result.centres) == ("said", ["said"], None)
    assert result.labels[5] is None
    assert "rows-left-out" in get_notice_codes(result)
    assert are_same_partition(result.labels[12:], [topic for topic in TOPICS[3:] for _ in range(4)])
    links = [
        example.link for cluster in result.clusters for example in list_examples(result, cluster)
    ]
    assert all(link == "" or link.startswith("https://") for link in links)


def test_numeric_columns_take_precedence_over_text_by_default(comments):
    comments = comments.assign(stars=[1, 5, 3] * 16, minutes=[7, 9, 30, 2] * 12)
    assert analyse(comments).columns == ["stars", "minutes"]
    assert analyse(comments, text="said").columns == ["said"]
    assert "butter" in analyse(comments, text="said", words="counts").columns
    with pytest.raises(GroupfinderError, match="numbers, not text"):
        analyse(comments, text="stars")


@pytest.mark.parametrize("by", ["feed", "post"])
def test_a_subset_keeps_its_row_names(feeds, by):
    result = analyse(feeds, by=by)
    samples = (result.partition.labels == 0).nonzero()[0]
    assert analyse(build_subset(result, samples)).names == result.prepared.get_sample_names(samples)


def test_bbc_articles_are_clustered_by_topic(reference):
    news = load(reference / "text" / "bbc_news.csv")
    expected = news.table["id"].str.split("/").str[0]
    for seed in range(5):
        result = analyse(news, text="text", k=5, seed=seed)
        assert adjusted_rand_score(expected, result.labels) >= 0.90
    for word in ("film", "election", "match", "market", "computer"):
        assert sum(word in cluster.description for cluster in result.clusters) == 1
    assert result.verdict != "none"


def test_clusters_of_word_counts_are_named_by_keywords(reference):
    result = analyse(load(reference / "book" / "blogdata.txt"), k=5)
    google_label = result.labels[result.names.index("Official Google Blog")]
    assert result.group_names[google_label - 1].startswith("google, search")
