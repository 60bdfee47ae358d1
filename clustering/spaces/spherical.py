"""Spaces of unit vectors: angular distances, and locations on the Earth."""

import numpy as np

from clustering.core import Floats, Ints
from clustering.spaces.assignment_kernels import sum_by_cluster
from clustering.spaces.base import Assignment, Centres
from clustering.spaces.euclidean import EuclideanSpace, MeanAssignment

EARTH_RADIUS_KM = 6371.0
_MAX_KARCHER_STEPS = 100


class SphericalSpace(EuclideanSpace):
    """Unit vectors with the distance 1 − cos. Centres are unit vectors too (spherical k-means)."""

    on_sphere = True

    def convert_to_distances(self, squared: Floats) -> Floats:
        return np.multiply(squared, 0.5, out=squared)

    def project_centres(self, points: Floats) -> Centres:
        norms = np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
        # If opposite rows sum to zero, every direction is an optimal centre, so use row 0.
        return np.divide(points, norms, out=self.points[[0] * len(points)], where=norms > 0)


class GeographicSpace(SphericalSpace):
    """Unit vectors as locations on the Earth. The error is the squared great-circle distance."""

    def convert_to_distances(self, squared: Floats) -> Floats:
        return np.multiply(_convert_to_angles(squared), EARTH_RADIUS_KM, out=squared)

    def convert_to_errors(self, squared: Floats) -> Floats:
        return self.convert_to_distances(squared.copy()) ** 2

    def convert_to_ward_heights(self, squared: Floats) -> Floats:
        # Ward's heights can exceed the diameter, so they cannot be converted from chords to arcs.
        return EARTH_RADIUS_KM * np.sqrt(squared)

    def assign_rows(self, centres: Centres) -> Assignment:
        return GeographicAssignment(self, centres)

    def compute_centres(self, labels: Ints, k: int) -> Floats:
        centres = super().compute_centres(labels, k)
        for _ in range(_MAX_KARCHER_STEPS):
            previous, squared = centres, self.compute_squared_residuals(centres, labels)
            centres = self.run_karcher_step(centres, labels, squared)
            if np.abs(centres - previous).max() < 1e-12:
                break
        return centres

    def run_karcher_step(self, centres: Floats, labels: Ints, squared: Floats) -> Floats:
        """Move each centre along the mean of the arcs to its members. The arithmetic mean
        minimises squared chords instead, so it could raise the sum of squared arcs."""
        angles = np.clip(_convert_to_angles(squared.copy()), 1e-9, np.pi - 1e-6)
        scaled = self.points * (angles / np.sin(angles))[:, None]
        tangents = sum_by_cluster(scaled, labels, len(centres)) / np.bincount(labels)[:, None]
        tangents -= centres * np.einsum("ij,ij->i", tangents, centres)[:, None]
        norms = np.sqrt(np.einsum("ij,ij->i", tangents, tangents))[:, None]
        return self.project_centres(centres * np.cos(norms) + tangents * np.sinc(norms / np.pi))


class GeographicAssignment(MeanAssignment):
    space: GeographicSpace
    compute_cluster_errors = Assignment.compute_cluster_errors

    def run_iteration(self) -> int:
        centres = self.space.run_karcher_step(self.centres, self.labels, self.squared_residuals)
        return self._move_centres(centres)

    def _move_centres(self, centres: Floats, is_initial: bool = False) -> int:
        changed_count = super()._move_centres(centres, is_initial)
        self.sse = float(self.space.convert_to_errors(self.squared_residuals).sum())
        return changed_count


def _convert_to_angles(squared_chords: Floats) -> Floats:
    """In place. Unlike the law of cosines, this is accurate for close or identical locations."""
    values = np.sqrt(squared_chords, out=squared_chords)
    values *= 0.5
    np.arcsin(np.minimum(values, 1.0, out=values), out=values)
    values *= 2.0
    return values
