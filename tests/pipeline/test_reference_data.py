"""Published results for the reference files: from the textbooks, R and benchmark suites."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from clustering import analyse, load
from clustering.spaces.base import ALL_ROWS
from tests.oracles import are_same_partition


@pytest.fixture
def load_reference(reference):
    return lambda name: load(reference / name)


@pytest.fixture
def read_expected(reference):
    return lambda name: pd.read_csv(reference / "expected" / name, sep="\t")


def test_the_blogs_merge_as_in_the_book(load_reference, read_expected):
    result = analyse(
        load_reference("book/blogdata.txt"), distance="pearson", linkage="midpoint", k=5
    )
    tree = result.tree
    assert (len(result.names), len(result.columns)) == (99, 706)
    assert 'gapingvoid: "cartoons drawn on the back of business cards"' in result.names
    np.testing.assert_allclose(tree, read_expected("blogdata_midpoint_pearson.tsv"), atol=1e-9)
    first_pair = {result.names[int(row)] for row in tree[0, :2]}
    assert first_pair == {"Google Operating System", "Google Blogoscoped"}
    assert tree[0, 2] == pytest.approx(0.0839010, abs=5e-8)
    heights = np.concatenate([np.zeros(99), tree[:, 2]])
    assert (heights[tree[:, :2].astype(int)].max(axis=1) > tree[:, 2]).sum() == 24
    assert result.labels.count(1) == 81
    assert result.stress == pytest.approx(0.3583, abs=5e-5)


def test_clothes_and_shoes_merge_first(load_reference):
    result = analyse(load_reference("book/zebo.txt"))
    assert (len(result.names), len(result.columns)) == (35, 500)
    assert result.settings.distance == "tanimoto"
    assert {result.names[int(row)] for row in result.tree[0, :2]} == {"clothes", "shoes"}
    assert result.tree[0, 2] == pytest.approx(0.7093023, abs=5e-8)


@pytest.mark.parametrize("start", ["k-means++", "random"])
@pytest.mark.parametrize("seed", range(5))
def test_kmeans_finds_the_books_centres(load_reference, start, seed):
    result = analyse(
        load_reference("book/testSet.txt"), algorithm="kmeans", k=4, start=start, seed=seed
    )
    assert len(result.labels) == 80
    assert result.sse == pytest.approx(149.954305, abs=1e-6)
    centres = [
        (-3.382370, -2.947336),
        (-2.461543, 2.787376),
        (2.626530, 3.108680),
        (2.802931, -2.731515),
    ]
    np.testing.assert_allclose(sorted(result.centres.tolist()), centres, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_bisecting_splits_as_in_the_book(load_reference, seed):
    result = analyse(load_reference("book/testSet2.txt"), algorithm="bisecting", k=3, seed=seed)
    assert len(result.labels) == 60
    assert result.sse_history[1:] == pytest.approx([453.033490, 106.749499], abs=1e-6)


def test_the_clubs_reach_the_best_known_sse(load_reference):
    clubs = load_reference("book/places.txt")
    five, seven = (analyse(clubs, algorithm="kmeans", k=k) for k in (5, 7))
    assert five.settings.distance == "great-circle"
    assert (len(five.names), len(set(five.names))) == (69, 68)
    assert five.sse == pytest.approx(1209.41, abs=0.005)
    assert [cluster.size for cluster in five.clusters] == [25, 15, 11, 11, 7]
    assert seven.sse == pytest.approx(736.26, abs=0.005)
    # The diagonal, and one duplicate location in both triangles.
    assert (five.prepared.space.compute_distances(ALL_ROWS, ALL_ROWS) == 0).sum() == 69 + 2


def test_usarrests_as_in_r(load_reference, read_expected):
    arrests, cuts = (
        load_reference("tables/USArrests.csv"),
        read_expected("USArrests_complete_k3.tsv"),
    )
    top_heights = analyse(arrests, linkage="average", scale="none").tree[:-4:-1, 2]
    assert top_heights == pytest.approx([152.3140, 89.2321, 77.6050], abs=5e-5)
    for scale, column in (("none", "complete_k3_raw"), ("standard", "complete_k3_scaled")):
        result = analyse(arrests, linkage="complete", k=3, scale=scale)
        assert result.names == cuts["state"].tolist()
        assert are_same_partition(result.labels, cuts[column])


def test_eurodist_as_in_r(load_reference, read_expected):
    cities, cmdscale = load_reference("tables/eurodist.txt"), read_expected("eurodist_cmdscale.tsv")
    classical = analyse(cities, mds="classical")
    assert classical.names == cmdscale["city"].tolist()
    points = cmdscale[["dim1", "dim2"]].to_numpy()
    np.testing.assert_allclose(
        classical.mds * np.sign(classical.mds[0] * points[0]), points, atol=1e-4
    )
    assert analyse(cities).stress == pytest.approx(0.07216, abs=5e-6)
    true_distances = squareform(cities.table.iloc[:, 1:])
    projected_distances = pdist(analyse(cities, mds="sammon").mds)
    assert (
        (projected_distances - true_distances) ** 2 / true_distances
    ).sum() / true_distances.sum() == pytest.approx(0.00940, abs=5e-6)


@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("s1", 15), ("a3", 50), ("unbalance", 8)])
def test_kmeans_is_within_a_thousandth_of_the_best_known_sse(
    load_reference, read_expected, name, k
):
    best = read_expected("best_known_sse.tsv").set_index(["dataset", "k"])["sse"][name, k]
    result = analyse(
        load_reference(f"benchmarks/{name}.tsv"), algorithm="kmeans", k=k, scale="none"
    )
    assert "label" not in result.columns
    assert result.sse == pytest.approx(best, rel=1e-3)
