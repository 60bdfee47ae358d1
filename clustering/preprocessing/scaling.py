"""Fitted column scalers, with one record for each value of the `scale` option."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats

Transform = Callable[[Floats], Floats]
# A fitted transform, and the training values under it, which fitting often has at hand.
FittedScaler = tuple[Transform, Floats]


@dataclass(frozen=True)
class ScalerSpec:
    label: str
    help: str
    fit: Callable[[Floats], FittedScaler]

    def fit_transform(self, values: Floats) -> Floats:
        return self.fit(values)[1]


def compute_deviations(values: Floats) -> Floats:
    """Return each column's standard deviation, with n − 1 degrees of freedom as in R."""
    return _compute_root_mean_square(values - values.mean(axis=0))


def _compute_root_mean_square(centred: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(centred) - 1))


def _divide_columns(centred: Floats, units: Floats) -> Floats:
    return np.divide(centred, np.where(units > 0, units, 1.0), out=centred)


def _create_linear_scaler(values: Floats, origin: Floats, units: Floats) -> FittedScaler:
    def transform(rows: Floats) -> Floats:
        return _divide_columns(rows - origin, units)

    return transform, transform(values)


def _fit_standard_scaler(values: Floats) -> FittedScaler:
    # Subtracting a row before the mean makes a constant column exactly 0.
    centred = values - (origin := values[0].copy())
    centred -= (mean := centred.mean(axis=0))
    units = _compute_root_mean_square(centred)
    scaled = _divide_columns(centred, units)
    return lambda rows: _divide_columns(rows - origin - mean, units), scaled


def _fit_robust_scaler(values: Floats) -> FittedScaler:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
    # A column that is mostly one value has no interquartile range.
    deviations = compute_deviations(values)
    units = np.where(high - low > 1e-12 * deviations, high - low, deviations)
    return _create_linear_scaler(values, median, units)


def _fit_range_scaler(values: Floats) -> FittedScaler:
    return _create_linear_scaler(values, values.min(axis=0), np.ptp(values, axis=0))


def _fit_log_scaler(values: Floats) -> FittedScaler:
    minimum = values.min(axis=0)

    def compute_logarithms(rows: Floats) -> Floats:
        # A new row may have 0 in a column that was positive in training.
        rows = np.maximum(rows, np.where(minimum > 0, minimum / 1000, -np.inf))
        return np.sign(rows) * np.log(np.abs(rows) + (minimum <= 0))

    standardise, scaled = _fit_standard_scaler(compute_logarithms(values))
    return lambda rows: standardise(compute_logarithms(rows)), scaled


SCALERS = {
    "none": ScalerSpec(
        "None",
        "Uses the numbers as they are, so wide columns count for more.",
        lambda values: (lambda rows: rows, values),
    ),
    "standard": ScalerSpec(
        "Standard", "Gives every column the same spread (z-scores).", _fit_standard_scaler
    ),
    "robust": ScalerSpec(
        "Robust",
        "Gives the middle half of every column the same spread, ignoring outliers.",
        _fit_robust_scaler,
    ),
    "range": ScalerSpec("Range", "Stretches every column to run from 0 to 1.", _fit_range_scaler),
    "log": ScalerSpec(
        "Log",
        "Compares by ratios, which suits incomes and sizes, then standardises.",
        _fit_log_scaler,
    ),
}
