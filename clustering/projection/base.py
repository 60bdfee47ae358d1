"""The result of a projection, and the record that describes a method."""

from collections.abc import Callable
from dataclasses import dataclass

from clustering.core import Floats, Notice
from clustering.spaces.base import Space


@dataclass(frozen=True, eq=False)
class Projection:
    coordinates: Floats
    # sqrt(Σ(d − δ)² / Σδ²), with δ the true distance and d the projected one.
    stress: float
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class ProjectionSpec:
    label: str
    help: str
    project_space: Callable[[Space], Projection]
