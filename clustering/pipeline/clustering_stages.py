"""The stages from a metric space to a partition: the number of clusters, the tree and the model."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustering.algorithms import ALGORITHMS
from clustering.algorithms.base import AlgorithmSpec, Callback, FitContext, Tree
from clustering.algorithms.hierarchical.tree_cut import count_clusters_at_height
from clustering.algorithms.model import ClusterModel
from clustering.core import NO_CLUSTER, GroupfinderError, Ints, SavedResult, Settings
from clustering.core.row_index import Partition
from clustering.core.settings import STAGE_OPTIONS, Stage, merge_settings
from clustering.interpretation.interpreters import Interpretation
from clustering.pipeline.cache import Key
from clustering.pipeline.preprocessing_stages import PreparedData
from clustering.runtime import limits
from clustering.runtime.cached_property import cached_property
from clustering.selection.cluster_count import select_k
from clustering.selection.defaults import resolve_model_settings
from clustering.sources.analysis_file import create_corruption_error
from clustering.spaces.distinct_rows import count_distinct_rows


class ClusteringStages:
    def __init__(self, prepared: PreparedData) -> None:
        self.prepared = prepared

    @cached_property
    def model_settings(self) -> Settings:
        prepared = self.prepared
        user_settings, requested = prepared.user_settings, prepared.requested_settings
        row_count = len(prepared.features.values)
        return resolve_model_settings(user_settings, requested, prepared.modality, row_count)

    @property
    def algorithm(self) -> AlgorithmSpec:
        return ALGORITHMS[str(self.model_settings.algorithm)]

    @cached_property
    def resolved_settings(self) -> Settings:
        prepared, user_settings = self.prepared, self.prepared.user_settings
        remaining = Settings(
            k=self.k or None,
            height=user_settings.height,
            columns=user_settings.columns,
            roles=user_settings.roles,
            text=None if prepared.source.feeds else prepared.schema.text_column,
        )
        stages = (prepared.reshape_settings, prepared.encoding_settings, prepared.space_settings)
        return merge_settings(remaining, *stages, prepared.projection_settings, self.model_settings)

    @property
    def is_k_automatic(self) -> bool:
        requested = self.prepared.requested_settings
        return self.algorithm.accepts_k and requested.k is None and requested.height is None

    @cached_property
    def k(self) -> int:
        """The number of clusters to fit, at most that of distinct rows; 0 if it takes no k."""
        prepared, height = self.prepared, self.prepared.user_settings.height
        if not self.algorithm.accepts_k:
            return 0
        if self.saved_result:
            return len(self.saved_result.names)
        if height is not None and self.tree:
            if (k := count_clusters_at_height(self.tree.merges, height)) > limits.TREE_CLUSTERS:
                problem = f"height={height} gives {k:,} groups, over {limits.TREE_CLUSTERS:,}."
                raise GroupfinderError("too-many-groups", problem, "Cut at a greater distance.")
            return k
        space, key = prepared.space, prepared.space_key
        if not (k := prepared.requested_settings.k or 0):
            k = prepared.run_stage(("k", *key), lambda: select_k(space, prepared.features))
        k = min(k, len(space))
        return prepared.run_stage(("distinct", *key, k), lambda: count_distinct_rows(space, k))

    @cached_property
    def tree(self) -> Tree | None:
        if not (build_tree := self.algorithm.build_tree):
            return None
        if self.saved_result and self.saved_result.tree is not None:
            return Tree(self.saved_result.tree)
        key = ("tree", *self.prepared.space_key, self.model_settings)
        return self.prepared.run_stage(key, lambda: build_tree(self._create_context()))

    @cached_property
    def model_key(self) -> Key:
        return *self.prepared.space_key, self.model_settings, self.k, bool(self.saved_result)

    @cached_property
    def model(self) -> ClusterModel:
        compute = self._restore_model if self.saved_result else self.fit_model
        return self.prepared.run_stage(("model", *self.model_key), compute)

    @cached_property
    def partition(self) -> Partition:
        return Partition(self.prepared.features.rows, self.model.labels)

    @cached_property
    def interpretation(self) -> Interpretation:
        prepared, key = self.prepared, self.model_key
        return prepared.modality.interpretation_type(
            prepared.dataset.table,
            prepared.schema,
            prepared.features,
            prepared.space,
            prepared.metric.unit,
            self.partition,
            self.model.centres,
            lambda name, compute: prepared.run_stage((name, *key), compute),
        )

    @cached_property
    def saved_result(self) -> SavedResult | None:
        """The source's saved result, unless a setting that it depends on has changed."""
        prepared, saved = self.prepared, self.prepared.source.saved_result
        unset = dict.fromkeys(STAGE_OPTIONS[Stage.PROJECTION])
        if not saved or vars(prepared.user_settings) | unset != vars(saved.settings) | unset:
            return None
        rows, labelled = prepared.features.rows, np.flatnonzero(saved.labels != NO_CLUSTER)
        is_valid = len(saved.labels) == len(rows.ids) and np.isin(labelled, rows.positions).all()
        if not is_valid or (self.algorithm.builds_tree and len(labelled) != len(rows.positions)):
            raise create_corruption_error(prepared.source.title)
        return saved

    def fit_model(self, callback: Callback | None = None) -> ClusterModel:
        """Fitting is deterministic, so it can be repeated with a callback to record its steps."""
        context = self._create_context(self.k, tree=self.tree, callback=callback)
        return self.algorithm.fit(context).relabel_by_size()

    def fit_resample(self, samples: Ints, seed: int) -> Ints:
        """Return the labels of the same algorithm, fitted on `samples` alone."""
        space = self.prepared.space.take_rows(samples)
        context = replace(
            self._create_context(count_distinct_rows(space, self.k)),
            space=space,
            compute_values=lambda: self.prepared.compute_scaled_values()[samples],
            settings=replace(self.model_settings, seed=seed),
        )
        if self.algorithm.build_tree:
            context = replace(context, tree=self.algorithm.build_tree(context))
        return self.algorithm.fit(context).labels

    def _create_context(self, k: int = 0, **fields: Any) -> FitContext:
        prepared, space = self.prepared, self.prepared.space
        inputs = (space, prepared.metric, prepared.compute_scaled_values, self.model_settings)
        return FitContext(*inputs, len(space), k, **fields)

    def _restore_model(self) -> ClusterModel:
        saved = self.saved_result
        assert saved is not None
        labels = saved.labels[self.prepared.features.rows.positions]
        centres, _ = self.prepared.space.fit_centres_without_noise(labels)
        history = (saved.sse_history, saved.local_search_steps, saved.splits)
        return self.algorithm.model_type(labels, saved.sse, centres, *history)
