"""Names and colours, which follow a cluster through changes of settings by its rows' IDs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import pandas as pd

from clustering.core import GroupfinderError
from clustering.core.formatting import truncate_text
from clustering.core.row_index import align_labels
from clustering.evaluation.agreement import compute_jaccard_overlaps

# Jaccard similarities. Above 0.5, a cluster has at most one match.
_MATCH_OVERLAP = 0.5
# A suggested name describes the members, so it needs a closer match than a typed one.
_SUGGESTED_NAME_OVERLAP = 0.75
_MAX_NAME_LENGTH = 80


@dataclass(frozen=True, eq=False)
class ClusterMetadata:
    labels_by_id: pd.Series
    # One item per cluster.
    names: tuple[str, ...]
    colour_indices: tuple[int, ...]
    is_renamed: tuple[bool, ...]


def inherit_metadata(
    labels_by_id: pd.Series, suggested_names: Sequence[str], previous: ClusterMetadata | None
) -> ClusterMetadata:
    k = len(suggested_names)
    names, colours, is_renamed = [""] * k, [-1] * k, [False] * k
    if previous is not None:
        old_labels = align_labels(previous.labels_by_id, labels_by_id.index)
        overlaps = compute_jaccard_overlaps(old_labels, labels_by_id.to_numpy())
        for old, new, overlap in zip(*(array.tolist() for array in overlaps), strict=True):
            if overlap > _MATCH_OVERLAP:
                colours[new] = previous.colour_indices[old]
                is_renamed[new] = previous.is_renamed[old]
                if is_renamed[new] or overlap >= _SUGGESTED_NAME_OVERLAP:
                    names[new] = previous.names[old]
    used_names, used_colours = set(names), set(colours)
    free_colours = (index for index in count() if index not in used_colours)
    for label, name in enumerate(suggested_names):
        colours[label] = next(free_colours) if colours[label] < 0 else colours[label]
        if not names[label]:
            names[label] = f"{name} ({label + 1})" if name in used_names else name
            used_names.add(name)
    return ClusterMetadata(labels_by_id, tuple(names), tuple(colours), tuple(is_renamed))


def rename_clusters(
    metadata: ClusterMetadata, new_names: Mapping[int, str], suggested_names: Sequence[str]
) -> ClusterMetadata:
    names, is_renamed = list(metadata.names), list(metadata.is_renamed)
    for number, text in new_names.items():
        if not 1 <= number <= len(names):
            remedy = f"They run from 1 to {len(names)}."
            raise GroupfinderError("unknown-group", f"There is no group {number}.", remedy)
        name = truncate_text(text, _MAX_NAME_LENGTH)
        names[number - 1], is_renamed[number - 1] = name or suggested_names[number - 1], bool(name)
    return replace(metadata, names=tuple(names), is_renamed=tuple(is_renamed))
