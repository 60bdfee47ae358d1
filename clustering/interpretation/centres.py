"""Cluster centres in the input's units."""

import numpy as np
import pandas as pd

from clustering.core import Ints
from clustering.preprocessing.features import FeatureMatrix
from clustering.spaces.assignment_kernels import sum_by_cluster
from clustering.spaces.base import Centres, Space
from clustering.spaces.medoids import MedoidSpace
from clustering.spaces.metrics import convert_to_degrees
from clustering.spaces.spherical import GeographicSpace


def compute_centres(
    space: Space, centres: Centres, labels: Ints, features: FeatureMatrix
) -> np.ndarray:
    """Return the medoid's row, the geographic centre, or else the mean and modal categories."""
    if isinstance(space, MedoidSpace):
        values = features.values[centres]
    elif isinstance(space, GeographicSpace):
        values = convert_to_degrees(centres)
    else:
        # Noise points are summed into row 0, which is dropped.
        sums = sum_by_cluster(np.ascontiguousarray(features.values), labels + 1, len(centres) + 1)
        values = sums[1:] / np.bincount(labels + 1)[1:, None]
    if not any(features.categories):
        return values
    columns, categories, table = np.array(features.columns), np.array(features.categories), {}
    for name in dict.fromkeys(features.columns):
        block, names = values[:, columns == name], categories[columns == name]
        table[name] = block[:, 0] if names[0] is None else names[block.argmax(axis=1)]
    return pd.DataFrame(table).to_numpy()
