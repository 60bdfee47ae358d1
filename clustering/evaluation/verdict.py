"""The verdict on a clustering: how well density dips separate its clusters."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustering.core import Ints, Notice
from clustering.evaluation import sampling
from clustering.evaluation.density_dip import measure_density_dip
from clustering.evaluation.sampling import EvaluationSample
from clustering.evaluation.separation import Pair, find_components
from clustering.evaluation.silhouette import compute_silhouettes
from clustering.preprocessing.features import FeatureMatrix
from clustering.runtime import limits
from clustering.spaces.base import Space

VERDICT_HEADLINES = {
    "clear": "Clear groups",
    "weak": "Weak groups",
    "none": "Slices, not distinct groups",
}

# Below this row count the dip test has little power, so the silhouette decides.
_MIN_DIP_TEST_ROWS = 25
# Kaufman and Rousseeuw's (1990) threshold for "a reasonable structure".
_MIN_SILHOUETTE = 0.5

_CLEAR = "Few rows lie between any group and its neighbours, and chance seldom leaves such gaps."
_SHALLOW_DIPS = "The rows thin out between the groups, but some of the groups overlap."
_CONNECTED = "There are real gaps in the data, but some of these groups run into each other."
_UNTESTED = "There are real gaps in the data, but some groups have too few rows to judge."
_ANTIPODAL = (
    "The groups have opposite patterns, but their numbers shade into each other. "
    "They may be the two ends of one cloud."
)
_SILHOUETTE_ONLY = "The groups look distinct, but too few rows differ to rule out chance."
_TOO_FEW_ROWS = "Too few rows differ to tell these groups from chance."
_ALL_UNTESTED = "There are not two groups with enough rows to tell them from chance."
_UNIMODAL = (
    "The rows do not thin out between the groups by more than chance would explain. "
    "Treat the groups as slices of one cloud, which can still be useful."
)


@dataclass(frozen=True)
class Verdict:
    level: Literal["clear", "weak", "none"]
    reason: str
    # The labels of neighbours without a deep dip, the lower first. A connected component
    # contributes only the edges of a spanning tree.
    overlapping_pairs: tuple[Pair, ...] = ()
    notices: tuple[Notice, ...] = ()


def evaluate_separation(space: Space, labels: Ints, features: FeatureMatrix) -> Verdict:
    """The level is "clear" if all neighbours have a deep dip, and "none" if no dip is significant.

    `features` is the input of `space`, and identifies the categorical and discrete columns.
    """
    if (k := int(labels.max()) + 1) == 1:
        return Verdict("none", "All the rows are in one group, so there is nothing to tell apart.")
    sample = sampling.draw_evaluation_sample(space, limits.VERDICT_ROWS, features)
    separation = find_components(sample, labels[sample.rows])
    merged_pairs, notices = separation.merged_pairs, _report_sampling(len(space), sample)
    shallow_pairs = [pair for pair, dip in separation.dips.items() if not dip.is_deep]
    pairs = tuple(sorted(merged_pairs + separation.untested_pairs + shallow_pairs))

    if separation.component_count == 1:
        if len(sample.rows) >= _MIN_DIP_TEST_ROWS:
            return Verdict("none", _UNIMODAL if merged_pairs else _ALL_UNTESTED, pairs, notices)
        drawn_labels = np.unique(labels[sample.drawn_rows], return_inverse=True)[1]
        silhouettes = compute_silhouettes(space.take_rows(sample.drawn_rows), drawn_labels)
        if silhouettes.scores.mean() > _MIN_SILHOUETTE:
            return Verdict("weak", _SILHOUETTE_ONLY, pairs, notices)
        return Verdict("none", _TOO_FEW_ROWS, pairs, notices)
    if merged_pairs or shallow_pairs:
        return Verdict("weak", _CONNECTED if merged_pairs else _SHALLOW_DIPS, pairs, notices)
    if separation.component_count < k:
        return Verdict("weak", _UNTESTED, pairs, notices)
    if k == 2 and sample.is_normalised and _has_spurious_dip(sample, labels[sample.rows], features):
        return Verdict("weak", _ANTIPODAL, ((0, 1),), notices)
    return Verdict("clear", _CLEAR, pairs, notices)


def _has_spurious_dip(sample: EvaluationSample, labels: Ints, features: FeatureMatrix) -> bool:
    """Normalisation maps one elongated cluster around the origin to two antipodal clusters."""
    first, second = np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)
    if sample.points[first].mean(axis=0) @ sample.points[second].mean(axis=0) > 0:
        return False
    dip = measure_density_dip(sampling.standardise_sample(sample, features), first, second)
    return not dip.is_significant(strict=False)


def _report_sampling(row_count: int, sample: EvaluationSample) -> tuple[Notice, ...]:
    notices, drawn_count = [], len(sample.drawn_rows)
    if drawn_count < row_count:
        text = f"The verdict was reached on a sample of {drawn_count:,} of the {row_count:,} rows."
        notices.append(Notice("verdict-sampled", text))
    if len(sample.rows) < drawn_count:
        text = "The verdict leaves out rows that copy another or cannot be compared."
        notices.append(Notice("verdict-rows-left-out", text))
    return tuple(notices)
