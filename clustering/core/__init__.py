"""Frozen records, settings, errors and text formatting."""

from clustering.core.dataset import Dataset, Feed, Reading, SavedResult, Split
from clustering.core.messages import GroupfinderError, Notice
from clustering.core.option_types import Role
from clustering.core.settings import Settings
from clustering.core.types import NO_CLUSTER, Floats, Ints

__all__ = [
    "NO_CLUSTER",
    "Dataset",
    "Feed",
    "Floats",
    "GroupfinderError",
    "Ints",
    "Notice",
    "Reading",
    "Role",
    "SavedResult",
    "Settings",
    "Split",
]
