"""A session's data, its analysis, and the changes that the user has requested."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from clustering.core import Dataset, GroupfinderError, Notice, Reading, Settings
from clustering.pipeline import Analysis
from clustering.pipeline.cache import ResultCache, StageCache
from clustering.pipeline.prediction import Placement, predict_rows
from clustering.runtime import limits
from clustering.runtime.cached_property import cached_property
from clustering.sources.loading import NamedFile, read_files
from clustering.ui import query_parameters as queries
from clustering.ui.messages import show_fetch_progress
from clustering.ui.server.job_queue import acquire_job_slot, acquire_read_slot
from clustering.ui.server.memory_budget import BUDGET, create_memory_error

_SHARED_CACHE = ResultCache(limits.SHARED_CACHE_BYTES)


@dataclass(frozen=True)
class PendingInput:
    """Data and settings from the user, which may not have been parsed or validated yet."""

    source: Dataset | None = None
    user_settings: Settings = field(default_factory=Settings)
    # Retained, so that they can be parsed again with another `reading`.
    files: Sequence[NamedFile] = ()
    reading: Reading = field(default_factory=Reading)
    cache: StageCache | None = None

    def attach_cache(self, session_id: str) -> Self:
        assert self.source is not None
        # Results computed from private data must not outlive the session.
        shared = _SHARED_CACHE if queries.build_source_query(self.source) else None
        cache = self.cache or StageCache(shared, partial(acquire_job_slot, session_id))
        return replace(self, cache=cache)

    def read_source(self, session_id: str) -> Self:
        if self.source is not None:
            return self
        with acquire_read_slot(session_id, self._file_bytes), show_fetch_progress() as report:
            source = read_files(self.files, self.reading, report)
        settings = source.saved_result.settings if source.saved_result else self.user_settings
        return replace(self, source=source, user_settings=settings)

    @cached_property
    def memory_bytes(self) -> int:
        if self.source is None:
            return int(limits.MEMORY_PER_FILE_BYTE * self._file_bytes)
        return self._file_bytes + self.source.table_bytes

    @property
    def _file_bytes(self) -> int:
        return sum(len(content) for _, content in self.files)

    def replace_settings(self, **changes: Any) -> Self:
        return replace(self, user_settings=replace(self.user_settings, **changes))

    def create_analysis(self) -> Analysis:
        assert self.source is not None
        return Analysis(self.source, self.user_settings, self.cache)


class Workspace:
    """Always holds a valid analysis: a change that fails leaves it unmodified."""

    def __init__(self, name: str, source: Dataset, session_id: str) -> None:
        self.name, self.session_id = name, session_id
        self.accepted = PendingInput(source).attach_cache(session_id)
        self.analysis = self.accepted.create_analysis()
        # The latest input, if it was invalid, and its error.
        self.rejected: PendingInput | None = None
        self.error: GroupfinderError | None = None
        # About the session's initial URL; shown until the first change.
        self.notices: list[Notice] = []
        # The states that `push_source` saved.
        self.history: list[tuple[PendingInput, Analysis]] = []
        # Queued by widget callbacks, which cannot show progress, for `apply_pending_changes`.
        self._queued_changes: dict[str, Any] = {}
        self._queued_input: PendingInput | None = None
        self.new_rows: PendingInput | None = None
        self._prediction: Placement | None = None
        BUDGET.register_consumer(self)

    def accept_input(self, pending: PendingInput) -> None:
        """Make `pending` the current input if it is valid, and otherwise set `error`."""
        try:
            pending = pending.read_source(self.session_id).attach_cache(self.session_id)
            if pending.source is self.accepted.source:
                # Derived from the current analysis, so that the clusters inherit their names.
                self.analysis = self.analysis.but(**vars(pending.user_settings)).validate_input()
            elif BUDGET.has_memory_for(self.session_id, pending.memory_bytes):
                self.analysis = pending.create_analysis().validate_input()
                self.history, self.notices = [], []
                self.new_rows = self._prediction = None
            else:
                self.rejected, self.error = None, create_memory_error()
                return
            self.accepted, self.rejected, self.error = pending, None, None
        except GroupfinderError as error:
            self.rejected, self.error = pending, error

    def load_source(self, load: Callable[[], Dataset]) -> None:
        try:
            self.accept_input(PendingInput(load()))
        except GroupfinderError as error:
            self.rejected, self.error = None, error

    def push_source(self, source: Dataset, user_settings: Settings) -> GroupfinderError | None:
        """Switch to `source` until `pop_source` is called. Return the error if that fails."""
        pending = PendingInput(source, user_settings).attach_cache(self.session_id)
        total_bytes = self.count_data_bytes() + pending.memory_bytes
        if not BUDGET.has_memory_for(self.session_id, total_bytes):
            return create_memory_error()
        try:
            analysis = pending.create_analysis().validate_input()
        except GroupfinderError as error:
            return error
        self.history.append((self.accepted, self.analysis))
        self.accepted, self.analysis = pending, analysis
        return None

    def pop_source(self) -> None:
        if self.history:
            self.accepted, self.analysis = self.history.pop()

    def rename_cluster(self, number: int, name: str) -> None:
        if number <= self.analysis.k:
            self.analysis = self.analysis.renamed({number: name})

    def set_new_rows(self, pending: PendingInput) -> None:
        self.new_rows = pending

    def predict_new_rows(self) -> Placement | None:
        """Predict the clusters of `new_rows`, which are discarded if that raises."""
        # A local reference, since another session's thread may evict the attribute.
        prediction = self._prediction
        try:
            if self.new_rows and self.new_rows.source is None:
                self.new_rows, prediction = self.new_rows.read_source(self.session_id), None
                if not BUDGET.has_memory_for(self.session_id, self.count_data_bytes()):
                    raise create_memory_error()
            if self.new_rows is None or (source := self.new_rows.source) is None:
                return None
            if prediction is None or prediction.analysis is not self.analysis:
                self._prediction = None
                with self.analysis.prepared.acquire_job_slot(source):
                    prediction = self._prediction = predict_rows(self.analysis, source)
        except GroupfinderError:
            self.new_rows = self._prediction = None
            raise
        return prediction

    def build_query(self) -> queries.Query | None:
        """Return the query that reproduces the analysis; None if no URL can identify its data."""
        source_query = queries.build_source_query(self.analysis.source)
        return source_query and source_query | queries.build_settings_query(self.analysis)

    @property
    def is_default_sample(self) -> bool:
        return queries.build_source_query(self.analysis.source) == queries.DEFAULT_QUERY

    @property
    def has_changes(self) -> bool:
        return bool(self._queued_changes or self._queued_input)

    def dismiss_error(self) -> None:
        self.rejected = self.error = None

    def queue_changes(self, **changes: Any) -> None:
        self._queued_changes |= changes

    def queue_input(self, pending: PendingInput) -> None:
        self._queued_input = pending

    def apply_pending_changes(self) -> GroupfinderError | None:
        """Return the error, if any. A request stays queued until it is fully applied, since a
        rerun can interrupt the script at any point."""
        input_error = None
        try:
            if self._queued_input:
                self.accept_input(self._queued_input)
                self._queued_input, input_error = None, self.error
            if self._queued_changes:
                self.notices = []
                analysis = self.analysis.but(**self._queued_changes).validate_input()
                _ = analysis.settings
                self.accepted = replace(self.accepted, user_settings=analysis.user_settings)
                self.analysis, self._prediction, self._queued_changes = analysis, None, {}
        except Exception as error:
            self._queued_input, self._queued_changes = None, {}
            if not isinstance(error, GroupfinderError):
                raise
            return error
        return input_error

    def count_data_bytes(self) -> int:
        return sum({id(item.source): item.memory_bytes for item in self._list_inputs()}.values())

    def count_result_bytes(self) -> int:
        return sum(cache.count_bytes() for cache in self._get_caches())

    def evict_results(self) -> None:
        self._prediction = None
        for analysis in (self.analysis, *(analysis for _, analysis in self.history)):
            analysis.evict_results()
        # A rejected input has a cache but no analysis.
        for cache in self._get_caches():
            cache.clear_results()

    def _list_inputs(self) -> list[PendingInput]:
        inputs = [self.accepted, self.rejected, self._queued_input, self.new_rows]
        return [*filter(None, inputs), *(pending for pending, _ in self.history)]

    def _get_caches(self) -> set[StageCache]:
        return {pending.cache for pending in self._list_inputs() if pending.cache}
