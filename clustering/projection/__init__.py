"""Two-dimensional coordinates for the rows of a space, with one record for each method."""

from functools import partial

from clustering.projection.base import ProjectionSpec
from clustering.projection.mds import compute_mds

PROJECTIONS = {
    "metric": ProjectionSpec(
        "Metric",
        "Keeps all distances as true as a flat page allows.",
        partial(compute_mds, relative=False),
    ),
    "classical": ProjectionSpec(
        "Classical",
        "Shows the two directions in which the rows differ most.",
        partial(compute_mds, relative=None),
    ),
    "sammon": ProjectionSpec(
        "Sammon",
        "The textbook's way: takes most care over rows that are close together.",
        partial(compute_mds, relative=True),
    ),
}
