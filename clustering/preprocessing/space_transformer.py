"""Features to the points of a metric space: scaling, weighting, then the metric's embedding."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Settings
from clustering.preprocessing.features import FeatureMatrix
from clustering.preprocessing.imputation import has_missing
from clustering.preprocessing.scaling import SCALERS, FittedScaler, Transform
from clustering.spaces.base import Space
from clustering.spaces.metrics import METRICS, Metric, MetricFamily


@dataclass(frozen=True, eq=False)
class SpaceTransformer:
    scale_values: Transform
    metric: Metric

    def transform(self, features: FeatureMatrix) -> Floats:
        values = features.values
        if has_missing(values):
            values = np.where(np.isnan(values), self._encode_unseen(features.columns), values)
        return self.metric.embed_rows(self.scale_values(values))

    def _encode_unseen(self, columns: tuple[str, ...]) -> Floats:
        """Return the constant for each one-hot column that puts an unseen category as far from
        every training category as those are from each other. Metrics without a norm get 0."""
        counts = Counter(columns)
        m = np.array([counts[name] for name in columns])
        return {1: -1 / m, 2: (1 - np.sqrt(1 + m)) / m, None: 0.0 * m}[self.metric.norm_order]


def fit_space(features: FeatureMatrix, settings: Settings) -> tuple[SpaceTransformer, Space]:
    metric = METRICS[str(settings.distance)]
    scale_values, values = _fit_feature_scaler(features, metric, str(settings.scale))
    metric = metric.fit(values)
    return SpaceTransformer(scale_values, metric), metric.build_space(values)


def _fit_feature_scaler(features: FeatureMatrix, metric: Metric, scale: str) -> FittedScaler:
    is_one_hot = np.array([category is not None for category in features.categories])
    if metric.family is MetricFamily.MIXED:
        # Gower's distance: two different categories differ in two one-hot columns.
        weights = np.where(is_one_hot, 0.5, 1.0) / len(set(features.columns))
        transform, scaled = SCALERS["range"].fit(features.values)
        return lambda rows: transform(rows) * weights, scaled * weights
    transform, scaled = SCALERS[scale].fit(features.values)
    if not is_one_hot.any():
        return transform, scaled
    # Scaling a one-hot column would give a rare category the largest weight of all.
    scaled = np.where(is_one_hot, features.values, scaled)
    return lambda rows: np.where(is_one_hot, rows, transform(rows)), scaled
