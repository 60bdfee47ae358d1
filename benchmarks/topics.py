"""Text clustering quality, time and memory against scikit-learn: `python -m benchmarks.topics`.

The labelled texts are those in GROUPFINDER_DATA, and the synthetic demo feeds.
"""

import multiprocessing
import os
import resource
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import measure_seconds, print_row
from clustering import analyse
from clustering.preprocessing.text.lsa import LsaTransformer
from clustering.preprocessing.text.vocabulary import Vocabulary, count_tokens
from clustering.runtime.paths import DASHBOARD
from clustering.sources.feeds import read_feeds

REFERENCE_DIRECTORY = Path(os.environ.get("GROUPFINDER_DATA", "no-such-directory"))
SEEDS = range(5)
CAPTURED_FEEDS = {
    "English": "DaringFireball.atom KatieFloyd bio.rdf livemint macworld 489 4fsod natasha OneFoot",
    "German": "miniflux_encoding_ISO 3960 rdf_UTF8",
    "Russian": "WINDOWS-1251 KOI8",
    "Chinese": "softsea w3cn kc0011",
}
# Texts and their true labels.
Corpus = tuple[pd.Series, pd.Series]
ClusterFunction = Callable[[pd.Series, int, int], np.ndarray]


def cluster_with_groupfinder(texts: pd.Series, k: int, seed: int) -> np.ndarray:
    """Texts without vocabulary words get label 0, as an additional cluster."""
    tokens = count_tokens(texts)
    counts = Vocabulary.fit(tokens).transform(tokens).counts
    del tokens
    _, vectors = LsaTransformer.fit_transform(counts)
    has_words = vectors.any(axis=1)
    labels = np.zeros(len(texts), int)
    settings = {"algorithm": "kmeans", "distance": "cosine", "scale": "none"}
    labels[has_words] = analyse(vectors[has_words], k=k, seed=seed, **settings).labels
    return labels


def cluster_with_scikit_learn(texts: pd.Series, k: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    tfidf = vectoriser.fit_transform(texts)
    vectors = TruncatedSVD(min(50, *tfidf.shape), random_state=seed).fit_transform(tfidf)
    return KMeans(k, n_init=10, random_state=seed).fit_predict(normalize(vectors))


IMPLEMENTATIONS = (cluster_with_groupfinder, cluster_with_scikit_learn)


def generate_texts(text_count: int) -> pd.Series:
    """Generate texts of 15 random words with Zipf frequencies, five from one of ten topics."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(row) for row in rng.choice(list("bdfklmnprtaou"), (40_000, 7))], "O")
    frequency = 1 / np.arange(1, 20_001)
    ranks = rng.choice(len(frequency), (text_count, 15), p=frequency / frequency.sum())
    ranks[:, :5] = 20_000 + 2_000 * rng.integers(10, size=(text_count, 1)) + ranks[:, :5] % 2_000
    return pd.Series([" ".join(row) for row in words[ranks]])


def read_posts(paths: list[Path]) -> Corpus:
    table = read_feeds(files=[(path.name, path.read_bytes()) for path in paths]).table
    return table["title"] + " " + table["text"], table["feed"]


def load_corpora() -> Iterator[tuple[str, list[Corpus]]]:
    """Yield a name and one corpus per seed. Random samples differ between seeds."""
    if (REFERENCE_DIRECTORY / "text").is_dir():
        bbc = pd.read_csv(REFERENCE_DIRECTORY / "text" / "bbc_news.csv")
        yield "BBC articles", [(bbc["text"], bbc["label"])] * len(SEEDS)
        for size in (500, 150, 50):
            samples = [bbc.sample(size, random_state=100 + seed) for seed in SEEDS]
            yield "BBC samples", [(rows["text"], rows["label"]) for rows in samples]
        paragraphs = bbc["text"].str.split("\n\n")
        openings = paragraphs.str[1].str[:200]
        yield "BBC, 200 first characters", [(openings, bbc["label"])] * len(SEEDS)
        yield "BBC titles", [(paragraphs.str[0], bbc["label"])] * len(SEEDS)
    if (REFERENCE_DIRECTORY / "feeds").is_dir():
        for language, names in CAPTURED_FEEDS.items():
            paths = [
                next((REFERENCE_DIRECTORY / "feeds").glob(f"*{name}*")) for name in names.split()
            ]
            yield f"{language} posts by feed", [read_posts(paths)] * len(SEEDS)
    demo_paths = sorted((DASHBOARD / "data" / "feeds").iterdir())
    texts, feeds = read_posts(demo_paths)
    topic_names = [path.stem.split("-")[0] for path in demo_paths]
    topics = dict(zip(feeds.unique(), topic_names, strict=True))
    yield "Made-up demo posts", [(texts, feeds.map(topics))] * len(SEEDS)


def score_agreement(cluster_texts: ClusterFunction, corpus_by_seed: list[Corpus]) -> str:
    from sklearn.metrics import adjusted_rand_score

    scores = [
        adjusted_rand_score(labels, cluster_texts(texts, labels.nunique(), seed))
        for seed, (texts, labels) in zip(SEEDS, corpus_by_seed, strict=True)
    ]
    return f"{np.mean(scores):.2f} ({min(scores):.2f})"


def measure_best_seconds(cluster_texts: ClusterFunction, texts: pd.Series, k: int) -> float:
    return min(measure_seconds(cluster_texts, texts, k, seed) for seed in range(3))


def measure_peak_megabytes(text_count: int) -> float:
    cluster_with_groupfinder(generate_texts(text_count), 10, 0)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 2**20


def print_memory() -> None:
    print("| Made-up short texts | Peak memory of the process, MB |\n|--:|--:|")
    for text_count in (50_000, 200_000):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print_row(f"{text_count:,}", f"{pool.apply(measure_peak_megabytes, [text_count]):.0f}")


def print_times() -> None:
    workloads = {"50,000 made-up short texts": (generate_texts(50_000), 10)}
    if (REFERENCE_DIRECTORY / "text").is_dir():
        articles = pd.read_csv(REFERENCE_DIRECTORY / "text" / "bbc_news.csv")["text"]
        workloads["BBC articles"] = (articles, 5)
    print("\n| Seconds, best of 3 | Groupfinder | scikit-learn | Times faster |\n|---|--:|--:|--:|")
    for name, (texts, k) in workloads.items():
        seconds, peer_seconds = (
            measure_best_seconds(function, texts, k) for function in IMPLEMENTATIONS
        )
        print_row(name, f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}")


def print_quality() -> None:
    print("\n| Adjusted Rand: mean (lowest) | Texts | k | Groupfinder | scikit-learn |")
    print("|---|--:|--:|--:|--:|")
    for name, corpus_by_seed in load_corpora():
        texts, labels = corpus_by_seed[0]
        scores = (score_agreement(function, corpus_by_seed) for function in IMPLEMENTATIONS)
        print_row(name, f"{len(texts):,}", labels.nunique(), *scores)


def main() -> None:
    # Memory is measured first, because a child process inherits its parent's ru_maxrss.
    print_memory()
    print_times()
    print_quality()


if __name__ == "__main__":
    main()
