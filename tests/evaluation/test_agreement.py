import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustering.evaluation.agreement import build_contingency_table, compute_adjusted_rand


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_index_matches_scikit_learn(seed):
    first, second = np.random.default_rng(seed).integers(0, 4, (2, 30))
    second[:12] = first[:12]
    counts = build_contingency_table(first, second)
    assert compute_adjusted_rand(counts) == pytest.approx(adjusted_rand_score(first, second))
