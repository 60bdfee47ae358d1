import numpy as np
import pytest
from scipy.stats import binomtest, norm

from clustering.evaluation.density_dip import find_dip, measure_density_dip
from clustering.evaluation.sampling import draw_evaluation_sample
from clustering.spaces.euclidean import EuclideanSpace


def measure_dip(values, in_first):
    sample = draw_evaluation_sample(EuclideanSpace(values), len(values), None)
    return measure_density_dip(sample, np.flatnonzero(in_first), np.flatnonzero(~in_first))


def test_p_value_of_an_empty_interval_is_a_binomial_tail():
    # The lower peak has width 2 and 3 rows besides its median. The dip has width 14 and no rows.
    dip = find_dip(np.array([[0.0] * 4 + [16.0] * 9]))
    assert dip.p_value == pytest.approx(binomtest(3, 3, 2 / 16, "greater").pvalue)
    assert dip.density_ratio == 0


@pytest.mark.parametrize("distance", [3, 4, 6])
def test_density_ratio_matches_the_gaussian_mixture_density(distance):
    quantiles = norm.ppf(np.arange(0.5, 4000) / 4000)
    dip = measure_dip(np.r_[quantiles, quantiles + distance][:, None], np.arange(8000) < 4000)

    def compute_density(centre, radius):
        bounds = distance * np.array([centre - radius, centre + radius])
        return np.diff(norm.cdf(bounds) + norm.cdf(bounds - distance))[0] / radius

    expected = compute_density(0.5, 2 / 16) / compute_density(0, 2.5 / 16)
    assert dip.density_ratio == pytest.approx(expected, abs=0.02)


def test_random_labels_in_high_dimensions_have_no_significant_dip():
    values = np.random.default_rng(0).normal(size=(60, 3000))
    assert not measure_dip(values, np.arange(60) < 30).is_significant(strict=False)


def test_parallel_elongated_clusters_have_a_deep_dip():
    in_first = np.arange(400) < 200
    values = np.random.default_rng(0).normal(size=(400, 2)) * [8, 1] + np.outer(in_first, [8, 7])
    dip = measure_dip(values, in_first)
    assert dip.is_deep and dip.is_significant(strict=True)
