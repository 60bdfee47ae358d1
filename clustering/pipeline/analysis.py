"""The public result: a facade over the stages, with the names and colours of the clusters."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustering.algorithms.base import AlgorithmSpec
from clustering.algorithms.model import ClusterModel
from clustering.core import NO_CLUSTER, Dataset, Floats, Notice, Settings
from clustering.core.formatting import format_count
from clustering.core.row_index import Partition
from clustering.core.serialisation import check_option_names
from clustering.core.settings import STAGE_OPTIONS, Stage, get_given_values
from clustering.interpretation.cluster_metadata import (
    ClusterMetadata,
    inherit_metadata,
    rename_clusters,
)
from clustering.interpretation.cluster_summary import ClusterSummary
from clustering.interpretation.interpreters import Interpretation
from clustering.pipeline.cache import StageCache
from clustering.pipeline.clustering_stages import ClusteringStages
from clustering.pipeline.evaluation_stages import Evaluation
from clustering.pipeline.preprocessing_stages import PreparedData
from clustering.runtime.cached_property import cached_property
from clustering.selection.cluster_count import report_k_sampling
from clustering.selection.settings_summary import explain_settings, report_ignored_settings
from clustering.selection.validation import validate_settings


class Analysis:
    """A source under some settings. Clusters inherit names and colours from `previous`."""

    def __init__(
        self,
        source: Dataset,
        user_settings: Settings,
        cache: StageCache | None = None,
        previous: ClusterMetadata | None = None,
    ) -> None:
        self.source, self.cache, self._previous = source, cache, previous
        self.user_settings = validate_settings(get_given_values(user_settings))
        self._metadata: ClusterMetadata | None = None
        self._clusters: list[ClusterSummary] | None = None
        self._create_stages()

    def _create_stages(self) -> None:
        self.prepared = PreparedData(self.source, self.user_settings, self.cache)
        self.clustering = ClusteringStages(self.prepared)
        self.evaluation = Evaluation(self.clustering)

    def evict_results(self) -> None:
        """Release everything that can be computed again. Names and colours cannot."""
        self._create_stages()
        if self.cache:
            self.cache.clear_results()

    def validate_input(self) -> "Analysis":
        """Raise now if the data cannot be clustered, before any costly stage runs."""
        _ = self.prepared.metric, self.algorithm, self.clustering.saved_result
        return self

    def but(self, **changes: Any) -> "Analysis":
        """The same data under other settings. Clusters that mostly persist keep colour and name."""
        if self.user_settings.height is not None and "height" not in changes:
            # A height is meaningless in another tree, so its number of clusters is kept instead.
            current = vars(self.settings)
            changed = {name for name, value in changes.items() if current.get(name) != value}
            if "k" in changes or changed.difference(STAGE_OPTIONS[Stage.PROJECTION]):
                changes = {"k": self.k} | changes | {"height": None}
        source, settings = apply_changes(self.source, self.user_settings, changes)
        result = Analysis(source, settings, self.cache)
        if result.prepared.reshape_settings == self.prepared.reshape_settings:
            result._previous = self._metadata or self._previous
        return result

    def renamed(self, names: Mapping[int, str]) -> "Analysis":
        """`names` is keyed by cluster number, from 1. An empty name restores the suggestion."""
        suggested = [description.name for description in self.interpretation.descriptions]
        return self.replace_metadata(rename_clusters(self.metadata, names, suggested))

    def replace_metadata(self, metadata: ClusterMetadata) -> "Analysis":
        result = copy(self)
        result._metadata, result._clusters = metadata, None
        return result

    @property
    def metadata(self) -> ClusterMetadata:
        if self._metadata is None:
            suggested = [description.name for description in self.interpretation.descriptions]
            previous = self._previous or self._get_saved_metadata()
            labels = self.partition.labels_by_id
            self._metadata = inherit_metadata(labels, suggested, previous)
        return self._metadata

    def _get_saved_metadata(self) -> ClusterMetadata | None:
        if (saved := self.source.saved_result) is None:
            return None
        original = self if self.clustering.saved_result else Analysis(self.source, saved.settings)
        if len(ids := original.dataset.row_ids) != len(saved.labels):
            return None
        labels = pd.Series(saved.labels, ids)
        return ClusterMetadata(labels, saved.names, saved.colour_indices, saved.is_renamed)

    @property
    def clusters(self) -> list[ClusterSummary]:
        if self._clusters is None:
            summaries, metadata = self.interpretation.summaries, self.metadata
            parts = (self.interpretation.descriptions, metadata.names, metadata.colour_indices)
            self._clusters = [
                replace(summary, name=name, colour_index=colour, description=description.summary)
                for summary, description, name, colour in zip(summaries, *parts, strict=True)
            ]
        return self._clusters

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @property
    def algorithm(self) -> AlgorithmSpec:
        return self.clustering.algorithm

    @property
    def model(self) -> ClusterModel:
        return self.clustering.model

    @property
    def partition(self) -> Partition:
        return self.clustering.partition

    @property
    def interpretation(self) -> Interpretation:
        return self.clustering.interpretation

    @property
    def explanation(self) -> str:
        selection, row_count = self.prepared.selection, len(self.prepared.space)
        text = explain_settings(self.user_settings, self.settings, selection, row_count)
        k_text = " The number of groups was chosen to suit the data."
        return text + k_text if self.clustering.is_k_automatic else text

    # docs/interface.md specifies the remaining attributes.

    @property
    def settings(self) -> Settings:
        return self.clustering.resolved_settings

    @property
    def names(self) -> list[str]:
        return self.prepared.row_names

    @property
    def columns(self) -> list[str]:
        schema = self.prepared.schema
        return ["title", "text"] if self.source.feeds and schema.text_column else list(schema.used)

    @property
    def k(self) -> int:
        return self.clustering.k or len(self.model.centres)

    @property
    def labels(self) -> list[int | None]:
        return self.partition.cluster_numbers

    @property
    def group_names(self) -> list[str]:
        return list(self.metadata.names)

    @property
    def sse(self) -> float:
        return self.model.sse

    @property
    def sse_history(self) -> list[float] | None:
        return None if self.model.sse_history is None else list(self.model.sse_history)

    @property
    def centres(self) -> np.ndarray | None:
        return self.interpretation.centres

    @property
    def tree(self) -> Floats | None:
        return self.clustering.tree.merges if self.clustering.tree else None

    @property
    def mds(self) -> Floats:
        return self.prepared.row_coordinates

    @property
    def stress(self) -> float:
        return self.prepared.projection.stress

    @property
    def verdict(self) -> str:
        return self.evaluation.verdict.level

    @cached_property
    def notices(self) -> list[Notice]:
        prepared, requested = self.prepared, self.prepared.requested_settings
        notices = [*self.dataset.notices, *prepared.base_selection.schema.notices]
        notices += [*prepared.features.notices, *self.evaluation.diagnostics, *self.model.notices]
        if self.clustering.is_k_automatic:
            notices += report_k_sampling(prepared.space)
        if noise_count := int((self.partition.labels == NO_CLUSTER).sum()):
            rows = format_count(noise_count, "row")
            text = f"In no group, for lying outside the dense areas: {rows}."
            notices.append(Notice("rows-in-no-group", text))
        if self.algorithm.accepts_k and requested.height is None and self.k < (requested.k or 2):
            text = f"There can be only {format_count(self.k, 'group')}, since no more rows differ."
            notices.append(Notice("fewer-groups", text))
        return notices + report_ignored_settings(self.user_settings, self.settings)


def apply_changes(
    source: Dataset, settings: Settings, changes: dict[str, Any]
) -> tuple[Dataset, Settings]:
    """k="auto" also removes the k that a sample suggests."""
    check_option_names(changes)
    if changes.get("k") == "auto":
        source = replace(source, defaults=replace(source.defaults, k=None))
        changes = changes | {"k": None}
    return source, Settings(**vars(settings) | changes)
