"""Groupfinder: find the groups in tables, feeds and places.

>>> import clustering
>>> result = clustering.analyse(clustering.load("sample:countries"), k=4)
>>> len(result.labels), result.k
(142, 4)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustering.core import Dataset, GroupfinderError, Notice, Reading, Settings
    from clustering.exports.formats import save
    from clustering.pipeline import Analysis, Placement, analyse, place
    from clustering.sources.loading import load

__all__ = [
    "Analysis",
    "Dataset",
    "GroupfinderError",
    "Notice",
    "Placement",
    "Reading",
    "Settings",
    "analyse",
    "load",
    "place",
    "save",
]
_DEFINING_MODULES = ("core", "sources.loading", "pipeline", "exports.formats")


def __getattr__(name: str) -> Any:
    """Import on first use, so that a new server answers the browser before pandas has loaded."""
    for module in _DEFINING_MODULES if name in __all__ else ():
        if value := getattr(import_module(f"clustering.{module}"), name, None):
            return globals().setdefault(name, value)
    raise AttributeError(f"module 'clustering' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
