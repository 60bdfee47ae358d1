"""Cluster interpretations, computed on first use. Each modality selects one of these classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER, Floats, Ints
from clustering.core.row_index import Partition
from clustering.interpretation import descriptions
from clustering.interpretation.centres import compute_centres
from clustering.interpretation.cluster_summary import ClusterSummary, summarise_clusters
from clustering.interpretation.descriptions import Description
from clustering.interpretation.profiles import Profile, build_profile, build_word_profile
from clustering.preprocessing.features import FeatureMatrix
from clustering.preprocessing.row_names import get_row_names
from clustering.preprocessing.schema import ColumnSchema
from clustering.runtime.cached_property import cached_property
from clustering.spaces.base import Centres, Space


@dataclass(eq=False)
class Interpretation:
    """Describes each cluster by the columns in which it differs most from the overall mean."""

    table: pd.DataFrame
    schema: ColumnSchema
    features: FeatureMatrix
    space: Space
    distance_unit: str
    partition: Partition
    space_centres: Centres
    # Caches a result under a stage name.
    run_stage: Callable[[str, Callable[[], Any]], Any]

    @cached_property
    def centre_distances(self) -> Floats:
        """Per sample, and NaN for a noise point."""
        labels = self.partition.labels
        squared = self.space.compute_squared_residuals(self.space_centres, np.maximum(labels, 0))
        return np.where(labels == NO_CLUSTER, np.nan, self.space.convert_to_distances(squared))

    @cached_property
    def centres(self) -> np.ndarray | None:
        """A row per cluster and a column per used column, in the input's units."""
        return compute_centres(self.space, self.space_centres, self.partition.labels, self.features)

    @cached_property
    def profile(self) -> Profile:
        labels = self.partition.row_labels
        return self.run_stage("profile", lambda: build_profile(self.table, self.schema, labels))

    @cached_property
    def keywords(self) -> list[list[str]]:
        features = self.features
        return self._find_keywords(features.values, features.columns, self.partition.labels)

    @cached_property
    def summaries(self) -> list[ClusterSummary]:
        def get_names(samples: Ints) -> list[str]:
            return get_row_names(self.table, self.schema, self.partition.positions[samples])

        return summarise_clusters(self.partition.labels, self.centre_distances, get_names)

    @cached_property
    def descriptions(self) -> list[Description]:
        return descriptions.describe_by_profile(self.profile, self.schema.used)

    def _find_keywords(self, counts: Any, words: Any, labels: Ints) -> list[list[str]]:
        from clustering.interpretation.keywords import find_keywords

        rows = np.flatnonzero(labels != NO_CLUSTER)
        return self.run_stage("keywords", lambda: find_keywords(counts[rows], words, labels[rows]))


class KeywordInterpretation(Interpretation):
    @cached_property
    def descriptions(self) -> list[Description]:
        return list(map(descriptions.describe_by_keywords, self.summaries, self.keywords))


class TextInterpretation(KeywordInterpretation):
    """Reads the term counts, since LSA dimensions have neither names nor units."""

    @cached_property
    def centres(self) -> np.ndarray | None:
        return None

    @cached_property
    def profile(self) -> Profile:
        terms, labels = self.features.terms, self.partition.row_labels
        assert terms is not None
        return self.run_stage("profile", lambda: build_word_profile(terms, labels, self.keywords))

    @cached_property
    def keywords(self) -> list[list[str]]:
        assert self.features.terms is not None
        return self._find_keywords(*self.features.terms, self.partition.row_labels)


class PrecomputedInterpretation(Interpretation):
    @cached_property
    def descriptions(self) -> list[Description]:
        unit = self.distance_unit
        return [descriptions.describe_by_centre(item, unit, None) for item in self.summaries]


class GeographicInterpretation(Interpretation):
    @cached_property
    def descriptions(self) -> list[Description]:
        unit, centres = self.distance_unit, self.centres
        return [descriptions.describe_by_centre(item, unit, centres) for item in self.summaries]
