"""The order of the stages, their cache, the result, and prediction."""

from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from clustering.core import Dataset, Settings
from clustering.pipeline.analysis import Analysis, apply_changes
from clustering.pipeline.prediction import Placement, predict_rows
from clustering.sources.loading import convert_to_dataset

__all__ = ["Analysis", "Placement", "analyse", "place"]


def analyse(data: Dataset | pd.DataFrame | ArrayLike, **settings: Any) -> Analysis:
    """Cluster what `load` returned, a DataFrame or an array.

    The keywords are the fields of `Settings`. An option that is not given is chosen from the
    data, or restored from a saved analysis.
    """
    source = convert_to_dataset(data)
    saved = source.saved_result.settings if source.saved_result else Settings()
    given = {name: value for name, value in settings.items() if value is not None}
    return Analysis(*apply_changes(source, saved, given)).validate_input()


def place(analysis: Analysis, data: Dataset | pd.DataFrame | ArrayLike) -> Placement:
    """Predict the cluster of each new row."""
    return predict_rows(analysis, convert_to_dataset(data))
