"""A suggested name and a one-sentence summary for each cluster."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats
from clustering.core.formatting import format_list, format_number, truncate_text
from clustering.interpretation.cluster_summary import ClusterSummary
from clustering.interpretation.profiles import Feature, Profile

# Effect sizes. Cohen's "small" is 0.2, and his "medium" 0.5.
_MIN_EFFECT, _VERY_LARGE_EFFECT = 0.3, 1.2
_FEATURES_PER_NAME, _FEATURES_PER_SUMMARY, _KEYWORDS_PER_NAME = 2, 3, 3
# Uninformative names, such as "Row 12", "U213" and "40359".
_IDENTIFIER = re.compile(r"(?:Row |Column |\D{0,2})\d+")


@dataclass(frozen=True)
class Description:
    name: str
    summary: str


def describe_by_profile(profile: Profile, used_columns: Collection[str]) -> list[Description]:
    """The name mentions only `used_columns`. The summary can mention any column."""
    features, used_columns = profile.features, set(used_columns)
    is_used = np.array([feature.column in used_columns for feature in features])
    is_category = np.array([feature.value is not None for feature in features])
    seen, descriptions = [], []
    for means, effects in zip(profile.means, profile.effects, strict=True):
        # Mention a category only if it is common in the cluster, and never for its absence.
        scores = np.where(is_category, effects * (means >= 0.4), np.abs(effects))
        in_name = _select_features(features, scores * is_used, _FEATURES_PER_NAME)
        # An adverb distinguishes a name from an earlier one with the same features and signs.
        signature = {(i, bool(effects[i] > 0)) for i in in_name}
        phrases = [_format_phrase(features[i], effects[i], signature in seen) for i in in_name]
        seen.append(signature)
        name = ", ".join(phrases) or "Middling"
        candidates = in_name + _select_features(features, scores, _FEATURES_PER_SUMMARY)
        in_summary = list(dict.fromkeys(candidates))[:_FEATURES_PER_SUMMARY]
        clauses = [
            _format_clause(features[i], means[i], profile.overall_means[i]) for i in in_summary
        ]
        summary = "; ".join(clauses) or "Close to the overall average throughout"
        descriptions.append(Description(name[0].upper() + name[1:], f"{summary}."))
    return descriptions


def _select_features(features: Sequence[Feature], scores: Floats, max_count: int) -> list[int]:
    """Return the indices of the highest scores, with at most one feature per column."""
    index_by_column: dict[str, int] = {}
    for index in np.argsort(-scores, kind="stable")[: 4 * max_count].tolist():
        if scores[index] >= _MIN_EFFECT:
            index_by_column.setdefault(features[index].column, index)
    return list(index_by_column.values())[:max_count]


def _format_phrase(feature: Feature, effect: float, add_adverb: bool) -> str:
    column = truncate_text(feature.column, 28)
    if feature.value is not None:
        return f"{column}: {truncate_text(feature.value, 24)}"
    if feature.is_fraction:
        return f"{column}: {'yes' if effect > 0 else 'no'}"
    adverb = ("very " if abs(effect) >= _VERY_LARGE_EFFECT else "fairly ") if add_adverb else ""
    # "Age" becomes "age", but "GDP", "U29680_at" and "Superman Returns" are unchanged.
    if column[1:].islower() and column[1:2].isalpha():
        column = column[0].lower() + column[1:]
    low, high = ("recent", "early") if feature.is_date else ("low", "high")
    return f"{adverb}{high if effect > 0 else low} {column}"


def _format_clause(feature: Feature, mean: float, overall: float) -> str:
    column = truncate_text(feature.column)
    if feature.is_fraction:
        value = "yes" if feature.value is None else truncate_text(feature.value)
        return f"{column} is {value} for {mean:.0%} against {overall:.0%} overall"
    # Use the lowest precision at which the two means differ.
    precisions = (n for n in range(3, 16) if format_number(mean, n) != format_number(overall, n))
    precision, unit = next(precisions, 3), " days back" if feature.is_date else ""
    mean_text, overall_text = format_number(mean, precision), format_number(overall, precision)
    return f"{column} about {mean_text}{unit} against {overall_text} overall"


def describe_by_centre(cluster: ClusterSummary, unit: str, centres: Floats | None) -> Description:
    """`centres` has each cluster's latitude and longitude, and is None for a distance matrix."""
    location = truncate_text(cluster.representatives[0])
    if centres is not None and _IDENTIFIER.fullmatch(cluster.representatives[0]):
        latitude, longitude = centres[cluster.number - 1]
        location = f"{abs(latitude):.2f}°{'N' if latitude >= 0 else 'S'} "
        location += f"{abs(longitude):.2f}°{'E' if longitude >= 0 else 'W'}"
    radii = (cluster.mean_radius, cluster.radius)
    mean, maximum = (f"{format_number(radius, 3)} {unit}".rstrip() for radius in radii)
    text = f"On average {mean} from the centre, and {maximum} at most."
    return Description(f"Around {location}", text if cluster.radius > 1e-6 else "All in one spot.")


def describe_by_keywords(cluster: ClusterSummary, keywords: Sequence[str]) -> Description:
    name = ", ".join(truncate_text(word, 24) for word in keywords[:_KEYWORDS_PER_NAME])
    row_names = cluster.representatives
    if not keywords or (
        _IDENTIFIER.fullmatch(keywords[0]) and not _IDENTIFIER.fullmatch(row_names[0])
    ):
        name = "Like " + format_list([truncate_text(row, 24) for row in row_names[:2]])
    word_list = format_list([truncate_text(word) for word in keywords], len(keywords))
    return Description(name, f"Set apart by {word_list or 'nothing much'}.")
