"""The stages from a source to a metric space, fitted on the source and applicable to new rows."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from clustering.core import Dataset, Floats, GroupfinderError, Ints, Settings
from clustering.core.row_index import RowIndex
from clustering.core.settings import STAGE_OPTIONS, Stage, merge_settings, select_options
from clustering.pipeline.cache import Key, StageCache, Value
from clustering.preprocessing import reshape
from clustering.preprocessing.alignment import align_columns
from clustering.preprocessing.coordinates import detect_coordinates
from clustering.preprocessing.features import Encoder, FeatureMatrix
from clustering.preprocessing.row_names import get_row_names
from clustering.preprocessing.schema import ColumnSchema
from clustering.preprocessing.space_transformer import SpaceTransformer, fit_space
from clustering.preprocessing.text.documents import build_document_table, get_feed_texts
from clustering.projection import PROJECTIONS
from clustering.projection.base import Projection
from clustering.runtime.cached_property import cached_property
from clustering.selection import defaults
from clustering.selection.column_selection import ColumnSelection, select_columns
from clustering.selection.modalities import Modality
from clustering.spaces.base import Space
from clustering.spaces.metrics import METRICS, Metric


class PreparedData:
    """Each stage runs on first use. Its cache key must name all of its input."""

    def __init__(self, source: Dataset, user_settings: Settings, cache: StageCache | None = None):
        self.source, self.user_settings, self.cache = source, user_settings, cache

    def run_stage(self, key: Key, compute: Callable[[], Value]) -> Value:
        if self.cache is None:
            return compute()

        def compute_in_job_slot() -> Value:
            with self.acquire_job_slot():
                return compute()

        return self.cache.get_result((self.source.digest, *key), compute_in_job_slot)

    def acquire_job_slot(self, *others: Dataset) -> AbstractContextManager[None]:
        if self.cache is None:
            return nullcontext()
        # A reshaped table can be far larger than its source.
        dataset = vars(self).get("dataset", self.source)
        return self.cache.acquire_job_slot(self.source, dataset, *others)

    @cached_property
    def reshape_settings(self) -> Settings:
        requested = merge_settings(self.source.defaults, self.user_settings)
        return defaults.resolve_reshape_settings(requested, self.source)

    @cached_property
    def base_dataset(self) -> Dataset:
        """The table before transposition, to which `roles` and `columns` refer."""
        settings, source = self.reshape_settings, self.source
        if source.feeds or settings.words == "counts":
            key = ("documents", settings)
            return self.run_stage(key, lambda: build_document_table(source, settings))
        if pivot := settings.pivot:
            return self.run_stage(("pivot", pivot), lambda: reshape.pivot_dataset(source, pivot))
        changed = self.run_stage(("coordinates",), lambda: _derive_coordinates(source))
        return replace(changed[0], read_raw_cells=source.read_raw_cells) if changed else source

    @cached_property
    def base_selection(self) -> ColumnSelection:
        table, settings = self.base_dataset.table, self._base_settings
        if self.reshape_settings.words == "counts":
            settings = replace(settings, text=None)
        if self.reshape_settings.transpose:
            settings = replace(settings, distance=None)
        key = ("columns", *self._table_key)
        return self.run_stage(key, lambda: select_columns(table, settings))

    @cached_property
    def dataset(self) -> Dataset:
        """The table whose rows are clustered."""
        if not self.reshape_settings.transpose:
            return self.base_dataset
        base, key = self.base_dataset, ("transposed", *self._table_key)
        return self.run_stage(key, lambda: reshape.transpose_dataset(base, self.base_selection[0]))

    @cached_property
    def selection(self) -> ColumnSelection:
        if not self.reshape_settings.transpose:
            return self.base_selection
        table, key = self.dataset.table, ("transposed columns", *self._table_key)
        settings = replace(self.dataset.defaults, distance=self.requested_settings.distance)
        return self.run_stage(key, lambda: select_columns(table, settings))

    @property
    def schema(self) -> ColumnSchema:
        return self.selection.schema

    @property
    def modality(self) -> Modality:
        return self.selection.modality

    @cached_property
    def requested_settings(self) -> Settings:
        """The user's settings over the dataset's defaults."""
        if self.dataset is self.base_dataset:
            return self._base_settings
        return merge_settings(self.dataset.defaults, self.user_settings)

    @cached_property
    def encoding_settings(self) -> Settings:
        return defaults.resolve_encoding_settings(self.requested_settings, self.modality)

    @cached_property
    def space_settings(self) -> Settings:
        requested, modality = self.requested_settings, self.modality
        distance = defaults.resolve_metric(requested, modality)
        return defaults.resolve_space_settings(requested, modality, distance, self.features.values)

    @cached_property
    def projection_settings(self) -> Settings:
        return select_options(self.requested_settings, STAGE_OPTIONS[Stage.PROJECTION])

    @property
    def metric(self) -> Metric:
        return METRICS[str(self.space_settings.distance)]

    @property
    def suitable_metrics(self) -> list[str]:
        return self.modality.list_metrics(self.schema, self.features)

    @property
    def features(self) -> FeatureMatrix:
        return self._fitted_encoder[1]

    @property
    def space(self) -> Space:
        return self._fitted_space[1]

    @cached_property
    def space_key(self) -> Key:
        return *self._table_key, self.encoding_settings, self.space_settings

    @cached_property
    def projection(self) -> Projection:
        method = PROJECTIONS[str(self.projection_settings.mds)]
        key = ("projection", *self.space_key, self.projection_settings)
        return self.run_stage(key, lambda: method.project_space(self.space))

    @cached_property
    def row_coordinates(self) -> Floats:
        return self.features.rows.expand_values(self.projection.coordinates, float("nan"))

    @cached_property
    def row_names(self) -> list[str]:
        return get_row_names(self.dataset.table, self.schema)

    def get_sample_names(self, samples: Ints) -> list[str]:
        return get_row_names(self.dataset.table, self.schema, self.features.rows.positions[samples])

    def compute_scaled_values(self) -> Floats:
        """Not cached, since the space already holds an array of this size."""
        return self._fitted_space[0].scale_values(self.features.values)

    def transform(self, source: Dataset) -> tuple[Dataset, RowIndex, Floats]:
        """Return the reshaped new rows, the index of the usable ones, and their points."""
        if (encoder := self._fitted_encoder[0]) is None:
            problem = "Groups from a table of distances cannot take new rows."
            remedy = "Add the new rows to that table, and group it again."
            raise GroupfinderError("cannot-place", problem, remedy)
        if bool(source.feeds) != bool(self.source.feeds):
            expected = "feeds" if self.source.feeds else "a table"
            problem = f"These groups were found in {expected}."
            raise GroupfinderError("cannot-place", problem, f"Bring {expected}.")
        # Every word is counted, and the training columns then select the vocabulary.
        settings = replace(self.reshape_settings, word_share=(0.0, 1.0))
        dataset = PreparedData(replace(source, defaults=Settings()), settings).dataset
        table = align_columns(dataset, self.dataset.table, self.schema, settings)
        features = encoder.transform(self._insert_texts(replace(dataset, table=table), source))
        return dataset, features.rows, self._fitted_space[0].transform(features)

    @cached_property
    def _base_settings(self) -> Settings:
        return merge_settings(self.base_dataset.defaults, self.user_settings)

    @cached_property
    def _table_key(self) -> Key:
        values = [getattr(self.user_settings, name) for name in STAGE_OPTIONS[Stage.SCHEMA]]
        hashable = (tuple(item.items()) if isinstance(item, dict) else item for item in values)
        return self.reshape_settings, *hashable, self._base_settings.distance

    @cached_property
    def _fitted_encoder(self) -> tuple[Encoder | None, FeatureMatrix]:
        schema, settings = self.schema, self.encoding_settings
        if (row_count := len(self.dataset.table)) < 2:
            rows = "only one row" if row_count else "no row"
            problem = f"There is {rows}, so there is nothing to group."
            raise GroupfinderError("too-few-rows", problem, "Bring a table with two rows or more.")
        # Topics are costly, and depend neither on the metric nor on the other columns.
        text_key = (self.reshape_settings, schema.text_column, schema.name_column)
        key = ("features", settings, *(text_key if schema.text_column else self._table_key))
        return self.run_stage(key, self._fit_encoder)

    def _fit_encoder(self) -> tuple[Encoder | None, FeatureMatrix]:
        dataset = self._insert_texts(self.dataset, self.source)
        return self.modality.fit_encoder(dataset, self.schema, self.encoding_settings)

    def _insert_texts(self, dataset: Dataset, source: Dataset) -> Dataset:
        if not (source.feeds and self.schema.text_column):
            return dataset
        texts = {self.schema.text_column: get_feed_texts(source, self.reshape_settings)}
        return replace(dataset, table=dataset.table.assign(**texts))

    @cached_property
    def _fitted_space(self) -> tuple[SpaceTransformer, Space]:
        key = ("space", *self.space_key)
        return self.run_stage(key, lambda: fit_space(self.features, self.space_settings))


def _derive_coordinates(source: Dataset) -> tuple[Dataset, ...]:
    """Empty if there are none. The result may be shared, so it must not reference `source`."""
    if (located := detect_coordinates(source)) is source:
        return ()
    derived = source.derive_dataset(located.table, located.defaults, source.ids)
    return (replace(derived, notices=located.notices),)
