"""The registry of distance metrics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np
import pandas as pd

from clustering.core import Floats
from clustering.spaces.base import Space
from clustering.spaces.euclidean import EuclideanSpace
from clustering.spaces.medoids import ManhattanSpace, PrecomputedSpace, TanimotoSpace
from clustering.spaces.spherical import GeographicSpace, SphericalSpace

_MAGNITUDE_DEVIATION_RATIO = 1.5


class MetricFamily(Enum):
    """What a metric compares, which determines the tables it suits and their preprocessing."""

    MAGNITUDE = auto()
    ANGULAR = auto()
    BINARY = auto()
    MIXED = auto()
    GEOGRAPHIC = auto()
    PRECOMPUTED = auto()


@dataclass(frozen=True)
class Metric:
    label: str
    term: str  # The name used in the literature.
    help: str
    family: MetricFamily
    space_type: type[Space]
    embed_rows: Callable[[Floats], Floats] = lambda values: values
    unit: str = ""
    min_columns: int = 1
    # Describes the rows whose distance is undefined. `embed_rows` flags them in the last column.
    degenerate_rows: str = ""
    # Each row's weight in the mean of two rows, if that mean embeds on the line between their
    # points. Midpoint linkage then needs only distances.
    compute_midpoint_weights: Callable[[Floats], Floats] | None = None
    # Subtracting a training row removes a large offset, and keeps integers, and so ties, exact.
    shifts_origin: bool = False
    # Columns whose standard deviations differ by more have different units. None: no scaling.
    max_deviation_ratio: float | None = None
    # p, if the distance is the p-norm of a difference.
    norm_order: int | None = None
    # For a metric that only one modality supports: the input it requires, and the remedy.
    requirement: tuple[str, str] | None = None
    # Replaces the modality's sentence in the explanation.
    comparison_template: str = ""

    @property
    def accepts_scaling(self) -> bool:
        return self.max_deviation_ratio is not None

    def fit(self, values: Floats) -> "Metric":
        """Return this metric with its origin fixed, so that new rows get the same embedding."""
        if not self.shifts_origin:
            return self
        sample = np.sort(values[:: len(values) // 32 + 1], axis=0)
        origin = sample[len(sample) // 2]
        return replace(
            self, shifts_origin=False, embed_rows=lambda rows: np.subtract(rows, origin, order="C")
        )

    def build_space(self, values: Floats) -> Space:
        return self.space_type(self.fit(values).embed_rows(values))


def _create_equal_weights(values: Floats) -> Floats:
    return np.ones(len(values))


def _compute_norms(values: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", values, values))


def _normalise_rows(values: Floats) -> Floats:
    """Return unit vectors. All-zero rows lie on an extra axis, orthogonal to every other row."""
    norms = _compute_norms(values)
    points = np.empty((len(values), values.shape[1] + 1))
    np.divide(values, np.where(norms > 0, norms, 1.0)[:, None], out=points[:, :-1])
    points[:, -1] = norms == 0
    return points


def _centre_rows(values: Floats) -> Floats:
    # Subtracting the first column before the mean makes a constant row exactly zero.
    shifted = values - values[:, :1]
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


def _rank_rows(values: Floats) -> Floats:
    return pd.DataFrame(values, copy=False).rank(axis=1).to_numpy()


def convert_to_unit_vectors(degrees: Floats) -> Floats:
    """`degrees` has the columns latitude and longitude."""
    latitude, longitude = np.radians(degrees).T
    radius, z = np.cos(latitude), np.sin(latitude)
    return np.column_stack([radius * np.cos(longitude), radius * np.sin(longitude), z])


def convert_to_degrees(points: Floats) -> Floats:
    """Return the latitude and longitude of each vector."""
    x, y, z = points.T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


_create_manhattan_metric = partial(Metric, space_type=ManhattanSpace, norm_order=1)
# Scaling distorts an angular metric more, so it requires a larger ratio of standard deviations.
_create_angular_metric = partial(
    Metric, family=MetricFamily.ANGULAR, space_type=SphericalSpace, max_deviation_ratio=10.0
)
_create_correlation_metric = partial(
    _create_angular_metric, min_columns=3, degenerate_rows="the same value in every column"
)

METRICS = {
    "euclidean": Metric(
        "Euclidean",
        "Euclidean distance",
        "The straight line between two rows: they are close when their numbers are.",
        MetricFamily.MAGNITUDE,
        EuclideanSpace,
        shifts_origin=True,
        max_deviation_ratio=_MAGNITUDE_DEVIATION_RATIO,
        norm_order=2,
        compute_midpoint_weights=_create_equal_weights,
    ),
    "manhattan": _create_manhattan_metric(
        "Manhattan",
        "Manhattan distance",
        "Adds up the differences column by column, so one odd value counts for less.",
        MetricFamily.MAGNITUDE,
        max_deviation_ratio=_MAGNITUDE_DEVIATION_RATIO,
    ),
    "pearson": _create_correlation_metric(
        "Pearson",
        "Pearson distance (1 − r)",
        "Rows are close when they rise and fall together, whatever their size (1 − r).",
        embed_rows=lambda values: _normalise_rows(_centre_rows(values)),
        compute_midpoint_weights=lambda values: _compute_norms(_centre_rows(values)),
    ),
    "spearman": _create_correlation_metric(
        "Spearman",
        "Spearman distance (1 − ρ)",
        "Rows are close when they rank the columns in the same order.",
        embed_rows=lambda values: _normalise_rows(_centre_rows(_rank_rows(values))),
    ),
    "cosine": _create_angular_metric(
        "Cosine",
        "cosine distance (1 − cos)",
        "Rows are close when they hold the same proportions, whatever their totals.",
        embed_rows=_normalise_rows,
        min_columns=2,
        degenerate_rows="nothing but zeros",
        compute_midpoint_weights=_compute_norms,
    ),
    "tanimoto": Metric(
        "Tanimoto",
        "Tanimoto (Jaccard) distance on the non-zero cells",
        "Rows are close when they have the same things, counting every cell that is not zero.",
        MetricFamily.BINARY,
        TanimotoSpace,
        lambda values: (values != 0).astype(np.float64),
    ),
    # Preprocessing encodes the columns so that Gower's distance is their Manhattan distance.
    "gower": _create_manhattan_metric(
        "Gower",
        "Gower's distance",
        "Gives every column an equal say, whether it holds numbers, categories or yes and no.",
        MetricFamily.MIXED,
    ),
    "great-circle": Metric(
        "Great-circle",
        "great-circle distance on a sphere of radius 6,371 km",
        "Kilometres over the Earth's surface, from latitude and longitude.",
        MetricFamily.GEOGRAPHIC,
        GeographicSpace,
        convert_to_unit_vectors,
        unit="km",
        requirement=(
            "a latitude and a longitude, and this table has none",
            "Choose another distance, or say which two columns hold the coordinates.",
        ),
        compute_midpoint_weights=_create_equal_weights,
    ),
    "given": Metric(
        "As given",
        "the distances given in the table",
        "The table already holds the distance between every two rows.",
        MetricFamily.PRECOMPUTED,
        PrecomputedSpace,
        requirement=("a square, symmetric table with a zero diagonal", "Choose another distance."),
        comparison_template="The table was taken as the distances between {rows}, because it is "
        "square and symmetric with a zero diagonal",
        compute_midpoint_weights=_create_equal_weights,
    ),
}
