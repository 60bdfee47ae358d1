"""Synthetic and reference datasets with a known cluster structure, for evaluating the verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import clustering
from clustering.core import Floats
from clustering.pipeline import Analysis

Shape = tuple[int, int]


@dataclass(frozen=True)
class NullModel:
    """A distribution without clusters, the ranges of its shape, and the settings to analyse it."""

    draw_data: Callable[[Generator, Shape], Any]
    row_range: tuple[int, int] = (30, 1500)
    column_range: tuple[int, int] = (2, 30)
    settings: dict[str, Any] = field(default_factory=dict)


def draw_log_uniform(rng: Generator, low: int, high: int) -> int:
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))


def _draw_gaussian(rng: Generator, shape: Shape) -> Floats:
    return rng.normal(size=shape)


def _draw_uniform(rng: Generator, shape: Shape) -> Floats:
    return rng.random(shape)


def _draw_elongated(rng: Generator, shape: Shape) -> Floats:
    rotation = np.linalg.qr(rng.normal(size=(shape[1], shape[1])))[0]
    return rng.normal(size=shape) * np.r_[rng.uniform(3, 10), np.ones(shape[1] - 1)] @ rotation


def _draw_likert(rng: Generator, shape: Shape) -> Floats:
    return rng.integers(1, 6, shape).astype(float)


def _draw_single_factor_likert(rng: Generator, shape: Shape) -> Floats:
    factor = rng.normal(size=(shape[0], 1))
    return (3 + 0.8 * factor + 0.7 * rng.normal(size=shape)).round().clip(1, 5)


def _draw_binary(rng: Generator, shape: Shape) -> Floats:
    return (rng.random(shape) < rng.uniform(0.2, 0.8, shape[1])).astype(float)


def _draw_mixed_table(rng: Generator, shape: Shape) -> pd.DataFrame:
    table = pd.DataFrame(rng.normal(size=shape)).add_prefix("column ")
    for name in table.columns[::2]:
        table[name] = rng.choice(list("pqrst")[: rng.integers(2, 6)], shape[0])
    return table


def _draw_locations(rng: Generator, shape: Shape) -> pd.DataFrame:
    degrees = rng.uniform(-50, 50, 2) + rng.uniform(-1, 1, shape) * draw_log_uniform(rng, 1, 30)
    return pd.DataFrame(degrees, columns=["latitude", "longitude"])


def _draw_with_outliers(rng: Generator, shape: Shape) -> Floats:
    values = rng.normal(size=shape)
    values[: rng.integers(1, 6)] *= rng.uniform(10, 50)
    return values


def _draw_with_duplicates(rng: Generator, shape: Shape) -> Floats:
    return np.repeat(rng.normal(size=shape).round(3), rng.integers(1, 8, shape[0]), axis=0)


def _draw_distance_matrix(rng: Generator, shape: Shape) -> Floats:
    return squareform(pdist(rng.random(shape)))


_PEARSON, _COSINE = {"distance": "pearson"}, {"distance": "cosine"}
_KMEANS = {"algorithm": "kmeans"}

# The benchmark seeds each model by its index, so reordering them changes the documented figures.
NULL_MODELS = {
    "Gaussian, round": NullModel(_draw_gaussian),
    "Gaussian, stretched": NullModel(_draw_elongated),
    "Gaussian, wider than long": NullModel(_draw_gaussian, (30, 200), (200, 2000)),
    "Uniform": NullModel(_draw_uniform),
    "Log-normal": NullModel(lambda rng, shape: rng.lognormal(size=shape)),
    "Heavy-tailed (t, 2 degrees)": NullModel(lambda rng, shape: rng.standard_t(2, shape)),
    "Independent 1-to-5 answers": NullModel(_draw_likert),
    "Independent yes/no answers": NullModel(_draw_binary),
    "1-to-5 answers on one attitude": NullModel(_draw_single_factor_likert),
    "Categories and measures, Gower": NullModel(_draw_mixed_table),
    "Places, evenly spread": NullModel(_draw_locations, column_range=(2, 2)),
    "Up to five far outliers": NullModel(_draw_with_outliers),
    "Repeated rows": NullModel(_draw_with_duplicates, (30, 300)),
    "Uniform, 30 to 60 rows": NullModel(_draw_uniform, (30, 60)),
    "Gaussian, Pearson": NullModel(_draw_gaussian, column_range=(3, 30), settings=_PEARSON),
    "Gaussian, cosine": NullModel(_draw_gaussian, settings=_COSINE),
    "Stretched, cosine": NullModel(_draw_elongated, settings=_COSINE),
    "1-to-5 answers, Pearson": NullModel(_draw_likert, column_range=(3, 30), settings=_PEARSON),
    "Yes/no answers, cosine": NullModel(_draw_binary, settings=_COSINE),
    "Given distances": NullModel(_draw_distance_matrix, (30, 300)),
    "Wider than long, k-means": NullModel(_draw_gaussian, (30, 200), (200, 2000), _KMEANS),
    "Uniform, k-means": NullModel(_draw_uniform, settings=_KMEANS),
}


def generate_blobs(centres: ArrayLike, cluster_size: int, seed: int = 0) -> Floats:
    """Return Gaussian clusters of unit variance, in the order of `centres`."""
    means = np.repeat(np.array(centres, float), cluster_size, axis=0)
    return means + np.random.default_rng(seed).normal(size=means.shape)


def generate_grid_blobs() -> Floats:
    """Return 180 shuffled rows in six clusters, on a 3 × 2 grid."""
    centres = [(x, y) for x in (0, 10, 20) for y in (0, 10)]
    return make_blobs(180, centers=centres, random_state=0)[0]


def analyse_reference_datasets(directory: Path) -> Iterator[tuple[str, int, Analysis]]:
    """Yield each dataset's name, class count and analysis. Only Wine needs no reference files."""
    yield "Wine", 3, clustering.analyse(load_wine().data)
    if not (directory / "benchmarks").is_dir():
        return
    for name in ("Iris", "S1", "Unbalance"):
        table = pd.read_csv(directory / f"benchmarks/{name.lower()}.tsv", sep="\t")
        yield name, table.pop("label").nunique(), clustering.analyse(table)
    yield "Penguins", 3, clustering.analyse(clustering.load(directory / "tables/penguins.csv"))
    votes = pd.read_csv(directory / "tables/HouseVotes84.csv")
    yield "House votes", 2, clustering.analyse(votes.drop(columns="Class"))
    texts = pd.read_csv(directory / "text/bbc_news.csv")["text"]
    vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=3)
    vectors = TruncatedSVD(100, random_state=0).fit_transform(vectoriser.fit_transform(texts))
    for dimensions in (50, 100):
        analysis = clustering.analyse(vectors[:, :dimensions], distance="cosine")
        yield f"BBC articles, {dimensions} dimensions, cosine", 5, analysis
