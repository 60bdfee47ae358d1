"""The registry of algorithms. Its keys are the values of the `algorithm` option."""

from clustering.algorithms import density, hierarchical, kmeans
from clustering.algorithms.kmeans import bisecting

ALGORITHMS = {
    "hierarchical": hierarchical.SPEC,
    "kmeans": kmeans.SPEC,
    "bisecting": bisecting.SPEC,
    "density": density.SPEC,
}
