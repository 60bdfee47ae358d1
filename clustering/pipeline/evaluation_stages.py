"""The evidence for a partition, computed on first use."""

from functools import partial

import numpy as np

from clustering.core import NO_CLUSTER, Floats, Ints, Notice
from clustering.evaluation.diagnostics import diagnose_points
from clustering.evaluation.silhouette import Silhouettes, compute_silhouettes
from clustering.evaluation.stability import measure_stability
from clustering.evaluation.verdict import Verdict, evaluate_separation
from clustering.pipeline.clustering_stages import ClusteringStages
from clustering.preprocessing.row_names import format_row_list
from clustering.runtime.cached_property import cached_property
from clustering.selection.cluster_count import KSweep, sweep_k


class Evaluation:
    def __init__(self, clustering: ClusteringStages) -> None:
        self._clustering, self._prepared = clustering, clustering.prepared

    @cached_property
    def diagnostics(self) -> tuple[Notice, ...]:
        prepared, features = self._prepared, self._prepared.features

        def format_rows(samples: Ints) -> str:
            rows = features.rows.positions[samples]
            return format_row_list(prepared.dataset.table, prepared.schema, rows)

        inputs = (prepared.space.points, prepared.metric, features.columns, format_rows)
        key = ("diagnostics", *prepared.space_key)
        return prepared.run_stage(key, partial(diagnose_points, *inputs))

    @cached_property
    def sweep(self) -> KSweep:
        prepared, key = self._prepared, ("sweep", *self._prepared.space_key)
        return prepared.run_stage(key, lambda: sweep_k(prepared.space, prepared.features))

    @cached_property
    def verdict(self) -> Verdict:
        prepared, key = self._prepared, ("verdict", *self._clustering.model_key)
        space, features = prepared.space, prepared.features
        return prepared.run_stage(key, lambda: evaluate_separation(space, self._labels, features))

    @cached_property
    def silhouettes(self) -> Silhouettes:
        space, key = self._prepared.space, ("silhouettes", *self._clustering.model_key)
        return self._prepared.run_stage(key, lambda: compute_silhouettes(space, self._labels))

    @cached_property
    def stability(self) -> Floats:
        labels, key = self._clustering.partition.labels, ("stability", *self._clustering.model_key)
        compute = partial(measure_stability, labels, self._clustering.fit_resample)
        return self._prepared.run_stage(key, compute)

    @cached_property
    def _labels(self) -> Ints:
        """Noise points take their nearest member's label: omitting them would create dips."""
        labels = self._clustering.partition.labels.copy()
        noise, members = np.flatnonzero(labels == NO_CLUSTER), np.flatnonzero(labels != NO_CLUSTER)
        if len(noise):
            labels[noise] = labels[self._prepared.space.find_nearest_rows(noise, members)[0]]
        return labels
