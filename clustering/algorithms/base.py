"""The record that describes an algorithm, and its input."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clustering.algorithms.model import ClusterModel
from clustering.core import Floats, Notice, Settings
from clustering.spaces.base import Assignment, Space
from clustering.spaces.metrics import Metric

# Receives the state for each value of the SSE history, and must copy whatever it keeps.
Callback = Callable[[Assignment], None]


@dataclass(frozen=True, eq=False)
class Tree:
    # A SciPy linkage matrix.
    merges: Floats
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class FitContext:
    space: Space
    metric: Metric
    # Recomputes the scaled feature matrix that `space` was built from.
    compute_values: Callable[[], Floats]
    # The algorithm's options, resolved for `total_rows` rows, of which `space` may be a resample.
    settings: Settings
    total_rows: int
    k: int = 0
    tree: Tree | None = None
    callback: Callback | None = None


@dataclass(frozen=True)
class AlgorithmSpec:
    label: str
    help: str
    fit: Callable[[FitContext], ClusterModel]
    # The fields of Settings that it reads, besides k.
    options: tuple[str, ...] = ()
    # Options that select this algorithm if the user sets one and names no algorithm.
    implied_by: tuple[str, ...] = ()
    # Returns the defaults that depend on the row count.
    choose_defaults: Callable[[int], dict[str, Any]] = lambda _: {}
    accepts_k: bool = True
    # A separate stage, so that one tree serves every k. `fit` receives it in the context.
    build_tree: Callable[[FitContext], Tree] | None = None
    # The class that `fit` returns, in which a saved result is restored.
    model_type: type[ClusterModel] = ClusterModel

    @property
    def builds_tree(self) -> bool:
        return self.build_tree is not None
