"""Sentences that say which settings were used, and why the automatic ones were chosen."""

from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.core import Notice, Settings
from clustering.core.formatting import format_count, format_number
from clustering.preprocessing.scaling import SCALERS
from clustering.runtime import limits
from clustering.selection.column_selection import ColumnSelection
from clustering.spaces.metrics import METRICS


def describe_algorithm(resolved: Settings) -> str:
    linkage = f", {LINKAGES[resolved.linkage].label} linkage" if resolved.linkage else ""
    return ALGORITHMS[str(resolved.algorithm)].label + linkage


def explain_settings(
    user_settings: Settings, resolved: Settings, selection: ColumnSelection, row_count: int
) -> str:
    (schema, modality), metric = selection, METRICS[str(resolved.distance)]
    text = (metric.comparison_template or modality.comparison_template).format(
        rows=format_count(row_count, resolved.by or "row"),
        columns=format_count(len(schema.used), "column"),
        metric=metric.label,
    )
    is_default = user_settings.distance is None and resolved.distance == modality.default_metric
    text += f", because it suits {modality.label}." if is_default and modality.label else "."
    if resolved.scale == "standard" and user_settings.scale is None:
        text += " The columns' units seem to differ, so each was given the same spread."
    elif resolved.scale != "none":
        scale = SCALERS[str(resolved.scale)].label.lower()
        text += f" The columns were put on a {scale} scale first."
    if resolved.height is None:
        return text
    height = f"{format_number(resolved.height)} {metric.unit}".strip()
    if resolved.linkage == "complete" and row_count <= limits.TREE_ROWS:
        return f"{text} No two rows of a group are more than {height} apart."
    return f"{text} The tree was cut at {height}."


def report_ignored_settings(user_settings: Settings, resolved: Settings) -> list[Notice]:
    texts = []
    if user_settings.scale not in (None, resolved.scale):
        texts.append(f"{METRICS[str(resolved.distance)].label} distance takes no scaling.")
    if user_settings.k is not None and resolved.k is None:
        texts.append("Density finds the number of groups itself; set the smallest group instead.")
    return [Notice("setting-ignored", text) for text in texts]
