"""Tables and sentences that describe the clusters and their evaluation."""

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER
from clustering.core.formatting import deduplicate_names
from clustering.evaluation.agreement import describe_agreement
from clustering.pipeline import Analysis
from clustering.pipeline.cross_tabulation import CrossTable
from clustering.pipeline.sensitivity import Comparison

# Hennig's lower bounds on the mean Jaccard similarity. NaN matches none of them.
_STABILITY_GRADES = {0.75: "stable", 0.6: "uncertain", -1.0: "not to be trusted"}
# Below this silhouette, the second-nearest cluster is less than 1/9 farther than the row's own.
_BORDERLINE_SILHOUETTE = 0.1


def describe_stability(jaccard: float) -> str:
    grades = (grade for bound, grade in _STABILITY_GRADES.items() if jaccard >= bound)
    return next(grades, "too small to tell")


def build_profile_table(analysis: Analysis, max_features: int | None = None) -> pd.DataFrame:
    """Return each cluster's means, then the overall means. Fractions become percentages."""
    profile = analysis.interpretation.profile
    indices = profile.select_top_features(max_features or len(profile.features))
    features = [profile.features[index] for index in indices]
    values = np.vstack([profile.means, profile.overall_means])[:, indices]
    values *= [100 if feature.is_fraction else 1 for feature in features]
    headers = [feature.label + (" (%)" if feature.is_fraction else "") for feature in features]
    table = pd.DataFrame(values, columns=deduplicate_names(["Group", "Rows", *headers])[2:])
    sizes = [cluster.size for cluster in analysis.clusters]
    table.insert(0, "Group", [*(cluster.title for cluster in analysis.clusters), "All rows"])
    table.insert(1, "Rows", [*sizes, sum(sizes)])
    return table


def format_cross_table(analysis: Analysis, cross_table: CrossTable) -> pd.DataFrame:
    headers = deduplicate_names(["Group", *cross_table.values])[1:]
    table = pd.DataFrame(cross_table.counts, columns=headers)
    table.insert(0, "Group", [cluster.title for cluster in analysis.clusters])
    return table


def describe_cross_table(name: str, cross_table: CrossTable) -> str:
    agreement, (accuracy, baseline_accuracy) = cross_table.agreement, cross_table.accuracies
    return (
        f"The groups and “{name}” are {describe_agreement(agreement)} (adjusted Rand index "
        f"{agreement:.2f}). Knowing a row's group, you would guess its “{name}” right "
        f"{accuracy:.0%} of the time, against {baseline_accuracy:.0%} without."
    )


def build_stability_table(analysis: Analysis) -> pd.DataFrame:
    evaluation, bins = analysis.evaluation, analysis.partition.labels + 1
    mean_silhouettes = np.bincount(bins, evaluation.silhouettes.scores)[1:] / np.bincount(bins)[1:]
    overlaps: list[list[str]] = [[] for _ in range(analysis.k)]
    for first, second in evaluation.verdict.overlapping_pairs:
        overlaps[first].append(str(second + 1))
        overlaps[second].append(str(first + 1))
    columns = {
        "Group": [cluster.title for cluster in analysis.clusters],
        "Rows": [cluster.size for cluster in analysis.clusters],
        "Stability": [describe_stability(jaccard) for jaccard in evaluation.stability],
        "Jaccard": evaluation.stability.round(2),
        "Mean fit": mean_silhouettes.round(2),
    }
    if any(overlaps):
        columns["Runs into group"] = [", ".join(numbers) for numbers in overlaps]
    return pd.DataFrame(columns)


def build_borderline_table(analysis: Analysis, max_rows: int) -> tuple[pd.DataFrame, int]:
    """Return the borderline rows with the lowest silhouettes, and the count of borderline rows."""
    labels, silhouettes = analysis.partition.labels, analysis.evaluation.silhouettes
    # The silhouette of a singleton cluster is 0 by definition.
    is_singleton = np.bincount(labels + 1)[labels + 1] == 1
    has_silhouette = (labels != NO_CLUSTER) & ~is_singleton & (analysis.k > 1)
    borderline = np.flatnonzero(has_silhouette & (silhouettes.scores < _BORDERLINE_SILHOUETTE))
    samples = borderline[np.argsort(silhouettes.scores[borderline], kind="stable")[:max_rows]]
    columns = {
        "Row": analysis.prepared.get_sample_names(samples),
        "Group": labels[samples] + 1,
        "Second-best group": silhouettes.neighbour_labels[samples] + 1,
        "Fit": silhouettes.scores[samples].round(2),
    }
    return pd.DataFrame(columns), len(borderline)


def build_comparison_table(comparison: Comparison) -> pd.DataFrame:
    def format_row_count(row_count: int) -> str:
        return f"{row_count:,} ({row_count / comparison.row_count:.0%})"

    return pd.DataFrame(
        {
            "With this instead": alternative.label,
            "The groups are": describe_agreement(alternative.agreement),
            "Adjusted Rand index": round(alternative.agreement, 2),
            "Rows that move": format_row_count(len(alternative.reassigned_indices)),
        }
        for alternative in sorted(comparison.alternatives, key=lambda item: -item.agreement)
    )


def build_reassignment_table(
    analysis: Analysis, comparison: Comparison, max_rows: int
) -> pd.DataFrame:
    reassigned = [alternative.reassigned_indices for alternative in comparison.alternatives]
    counts = np.bincount(np.concatenate(reassigned))
    samples = np.argsort(-counts, kind="stable")[: min(max_rows, np.count_nonzero(counts))]
    columns = {
        "Row": analysis.prepared.get_sample_names(samples),
        "Group": [analysis.clusters[label].title for label in analysis.partition.labels[samples]],
        "Moves with": [f"{count} of {len(reassigned)} settings" for count in counts[samples]],
    }
    return pd.DataFrame(columns)
