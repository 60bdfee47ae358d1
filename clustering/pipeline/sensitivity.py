"""Sensitivity analysis: how much the partition changes under other settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.core import NO_CLUSTER, Ints, Notice
from clustering.core.row_index import align_labels, sample_rows
from clustering.evaluation.agreement import compute_adjusted_rand, match_labels
from clustering.pipeline.analysis import Analysis
from clustering.pipeline.row_queries import build_subset
from clustering.preprocessing.scaling import SCALERS
from clustering.runtime import limits
from clustering.spaces.metrics import METRICS


@dataclass(frozen=True, eq=False)
class Alternative:
    label: str
    changes: dict[str, Any]
    agreement: float
    # The samples whose label differs after the clusters are matched.
    reassigned_indices: Ints


@dataclass(frozen=True)
class Comparison:
    alternatives: list[Alternative]
    row_count: int
    notices: tuple[Notice, ...]


def compare_settings(analysis: Analysis, on_progress: Callable[[float], object]) -> Comparison:
    """Change one setting at a time, keeping k. `on_progress` receives the completed fraction."""
    sample_count = len(analysis.prepared.space)
    samples = sample_rows(sample_count, limits.SENSITIVITY_ROWS)
    labels, base, notices = analysis.partition.labels[samples], analysis, []
    ids = analysis.dataset.row_ids[analysis.partition.positions[samples]]
    if len(samples) < sample_count:
        base = Analysis(build_subset(analysis, samples), analysis.clustering.model_settings)
        text = f"The other settings were tried on {len(samples):,} of the {sample_count:,} rows."
        notices.append(Notice("comparison-sampled", text))
    variants, alternatives = _list_variants(analysis), []
    for index, (name, changes) in enumerate(variants.items()):
        on_progress(index / len(variants))
        partition = base.but(k=min(analysis.k, limits.CLUSTERS), **changes).partition
        new_labels = align_labels(partition.labels_by_id, ids)
        labelled = np.flatnonzero((labels != NO_CLUSTER) & (new_labels != NO_CLUSTER))
        counts, matched_labels = match_labels(new_labels[labelled], labels[labelled])
        reassigned = samples[labelled[matched_labels != labels[labelled]]]
        alternatives.append(Alternative(name, changes, compute_adjusted_rand(counts), reassigned))
    return Comparison(alternatives, len(samples), tuple(notices))


def _list_variants(analysis: Analysis) -> dict[str, dict[str, Any]]:
    """Return the changes of settings to compare, keyed by their display name."""
    settings, prepared = analysis.settings, analysis.prepared
    variants: dict[str, dict[str, Any]] = {}
    for linkage in ("ward", "average", "complete"):
        if linkage != settings.linkage:
            name = f"Hierarchical, {LINKAGES[linkage].label} linkage"
            variants[name] = {"algorithm": "hierarchical", "linkage": linkage}
    for key, algorithm in ALGORITHMS.items():
        if key not in (settings.algorithm, "hierarchical") and algorithm.accepts_k:
            variants[algorithm.label] = {"algorithm": key}
    # For numeric or geographic data, a metric of another family defines a different problem.
    families = (*prepared.modality.comparable_families, prepared.metric.family)
    for key in prepared.suitable_metrics:
        if key != settings.distance and METRICS[key].family in families:
            variants[f"{METRICS[key].label} distance"] = {"distance": key}
    if prepared.metric.accepts_scaling and prepared.modality.compares_scalers:
        for key, scaler in SCALERS.items():
            if key not in (settings.scale, "none"):
                variants[f"{scaler.label} scaling"] = {"scale": key}
    return variants
