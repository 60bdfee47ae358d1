"""Naive reference implementations that share no code with the package."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from clustering.spaces.metrics import METRICS

# Gower's distance is tested on tables, as it needs their roles.
NUMERIC_DISTANCES = [key for key in METRICS if key != "gower"]


def compute_haversine(first, second):
    (lat1, lon1), (lat2, lon2) = np.radians(first).T[:, :, None], np.radians(second).T[:, None, :]
    inner = np.sin((lat1 - lat2) / 2) ** 2
    inner = inner + np.cos(lat1) * np.cos(lat2) * np.sin((lon1 - lon2) / 2) ** 2
    return 2 * 6371 * np.arcsin(np.sqrt(np.minimum(inner, 1)))


DISTANCE_FUNCTIONS = {
    "euclidean": cdist,
    "manhattan": lambda a, b: cdist(a, b, "cityblock"),
    "pearson": lambda a, b: cdist(a, b, "correlation"),
    "spearman": lambda a, b: cdist(rankdata(a, axis=1), rankdata(b, axis=1), "correlation"),
    "cosine": lambda a, b: cdist(a, b, "cosine"),
    "tanimoto": lambda a, b: cdist(a != 0, b != 0, "jaccard"),
    "great-circle": compute_haversine,
}


def compute_distance_matrix(values, distance):
    return values if distance == "given" else DISTANCE_FUNCTIONS[distance](values, values)


def generate_rows(distance, row_count, seed):
    """Return random rows that are valid for `distance`."""
    rng = np.random.default_rng(seed)
    if distance == "great-circle":
        return rng.uniform([-80, -180], [80, 180], (row_count, 2))
    values = rng.normal(size=(row_count, rng.integers(12, 40))) * rng.uniform(
        0.5, 3, (row_count, 1)
    )
    if distance == "tanimoto":
        return values * (rng.random(values.shape) < 0.5)
    return cdist(values, values) if distance == "given" else values


def list_node_members(tree):
    """Return the leaf indices under each node."""
    members = [[row] for row in range(len(tree) + 1)]
    for left, right, _, _ in tree:
        members.append(members[int(left)] + members[int(right)])
    return members


def assert_greedy(tree, leaves, compute_distance, merge_nodes):
    """Assert that each merge joins a closest pair at its distance, with ties in any order."""
    active = dict(enumerate(leaves))
    for step, (left, right, height, _) in enumerate(tree):
        nodes = list(active)
        minimum = min(compute_distance(active[a], active[b]) for a in nodes for b in nodes if a < b)
        first, second = active.pop(int(left)), active.pop(int(right))
        np.testing.assert_allclose(
            [height, compute_distance(first, second)], minimum, rtol=1e-7, atol=1e-10
        )
        active[len(leaves) + step] = merge_nodes(first, second)


def are_same_partition(first, second):
    pairs = set(zip(first, second, strict=True))
    return len(pairs) == len(set(first)) == len(set(second))


def get_notice_codes(result):
    return [notice.code for notice in result.notices]
