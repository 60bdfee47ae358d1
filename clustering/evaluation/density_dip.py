"""A test for a density dip between two clusters, on their discriminant scores.

In a unimodal distribution, every interval is at least as dense as the sparser of any two intervals
on either side of it. An interval that is sparser than both is a dip. Hartigan and Hartigan's dip
test (1985) searches everywhere; this test counts rows, and only between the clusters' medians.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clustering.core import Floats, Ints
from clustering.evaluation.discriminant import compute_discriminant_scores
from clustering.evaluation.sampling import EvaluationSample

MIN_CLUSTER_SIZE = 3
# The density ratios between two equal Gaussians about 3 and 4 standard deviations apart. Without
# such a threshold, a large sample makes even a slight dip within one cluster significant.
_VISIBLE_RATIO, _DEEP_RATIO = 3 / 4, 1 / 3

# Scores are scaled so that the two medians are 0 and _SPAN. Each candidate dip is an interval
# between them, and each peak an interval centred on one of them.
_SPAN = 16
_PEAK_RADII = np.array([1, 2, 3, 4])
_STARTS, _STOPS = np.array([(a, b) for a, b in combinations(range(1, _SPAN), 2) if b - a >= 4]).T
_WIDTHS = _STOPS - _STARTS


@dataclass(frozen=True)
class DensityDip:
    # The minimum binomial p-value of any interval, not corrected for multiple comparisons.
    p_value: float = 1.0
    # The minimum interval density over the lower peak density: 0 if empty, 1 for no dip.
    density_ratio: float = 1.0

    @property
    def is_visible(self) -> bool:
        return self.density_ratio < _VISIBLE_RATIO

    @property
    def is_deep(self) -> bool:
        return self.density_ratio < _DEEP_RATIO

    def is_significant(self, strict: bool) -> bool:
        """Use `strict` for a dip tested alone: three or more clusters need several dips at once."""
        return self.is_visible and self.p_value < (0.01 if strict else 0.05)


def measure_density_dip(sample: EvaluationSample, first: Ints, second: Ints) -> DensityDip:
    """`first` and `second` are the two clusters' indices in `sample.points`."""
    if min(len(first), len(second)) < MIN_CLUSTER_SIZE:
        return DensityDip()
    scores = compute_discriminant_scores(sample, first, second)
    low, high = (np.median(side, axis=1, keepdims=True) for side in np.hsplit(scores, [len(first)]))
    return find_dip(_SPAN * (scores - low) / (high - low)) if (high > low).all() else DensityDip()


def find_dip(scaled_scores: Floats) -> DensityDip:
    """`scaled_scores` has one row per random split. Counts are averaged over the splits."""
    from scipy.special import betainc

    ordered = np.sort(scaled_scores, axis=None)

    def count_scores(starts: Ints, stops: Ints) -> Floats:
        return (ordered.searchsorted(stops) - ordered.searchsorted(starts)) / len(scaled_scores)

    dip_counts = count_scores(_STARTS, _STOPS)
    uniform_fraction = 2 * _PEAK_RADII / (2 * _PEAK_RADII + _WIDTHS[:, None])
    p_values, ratios = [], []
    for median, max_radii in ((0, _STARTS), (_SPAN, _SPAN - _STOPS)):
        # Subtract the median's row, which is inside the peak for any data.
        peak_counts = np.maximum(count_scores(median - _PEAK_RADII, median + _PEAK_RADII) - 1, 1e-9)
        tails = betainc(peak_counts, dip_counts[:, None] + 1, uniform_fraction)
        p_values.append(np.where(max_radii[:, None] >= _PEAK_RADII, tails, 1.0).min(axis=1))
        ratios.append(dip_counts / _WIDTHS / np.median(peak_counts / (2 * _PEAK_RADII)))
    return DensityDip(float(np.maximum(*p_values).min()), float(np.maximum(*ratios).min(initial=1)))
