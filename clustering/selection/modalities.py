"""One record for each kind of data. `column_selection` detects it; all other code reads fields."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from clustering.core import Dataset, Role, Settings
from clustering.interpretation import interpreters
from clustering.preprocessing.coordinate_encoder import fit_coordinate_encoder
from clustering.preprocessing.distance_matrix import encode_distance_matrix
from clustering.preprocessing.features import Encoder, FeatureMatrix
from clustering.preprocessing.schema import ColumnSchema
from clustering.preprocessing.table_encoder import fit_table_encoder
from clustering.spaces.metrics import METRICS, MetricFamily


def _list_table_metrics(schema: ColumnSchema, features: FeatureMatrix) -> list[str]:
    return _filter_metrics(schema, features.values.shape[1], not features.values.all())


def _list_geographic_metrics(schema: ColumnSchema, features: FeatureMatrix) -> list[str]:
    """Any other metric would use the numeric columns in place of the coordinates."""
    return _filter_metrics(schema, len(schema.list_columns(Role.NUMERIC, Role.BINARY)), False)


def _filter_metrics(schema: ColumnSchema, column_count: int, has_zeros: bool) -> list[str]:
    is_suitable = {
        MetricFamily.BINARY: has_zeros,
        MetricFamily.MIXED: column_count and schema.list_columns(Role.CATEGORY, Role.BINARY),
        MetricFamily.GEOGRAPHIC: schema.coordinate_columns,
        MetricFamily.PRECOMPUTED: False,
    }
    return [
        key
        for key, metric in METRICS.items()
        if is_suitable.get(metric.family, True) and max(column_count, 1) >= metric.min_columns
    ]


def _fit_text_encoder(
    dataset: Dataset, schema: ColumnSchema, settings: Settings
) -> tuple[Encoder, FeatureMatrix]:
    # Imported on first use, since it loads SciPy.
    from clustering.preprocessing.text.text_encoder import fit_text_encoder

    return fit_text_encoder(dataset, schema, settings)


@dataclass(frozen=True)
class Modality:
    default_metric: str
    # Completes "because it suits …" in the explanation of the default metric.
    label: str = ""
    # Returns the encoder for new rows, if there can be one, and the training features.
    fit_encoder: Callable[
        [Dataset, ColumnSchema, Settings], tuple[Encoder | None, FeatureMatrix]
    ] = fit_table_encoder
    interpretation_type: type[interpreters.Interpretation] = interpreters.Interpretation
    # The metrics that the dashboard offers, and the families that the sensitivity check tries.
    list_metrics: Callable[[ColumnSchema, FeatureMatrix], list[str]] = _list_table_metrics
    comparable_families: tuple[MetricFamily, ...] = tuple(MetricFamily)
    compares_scalers: bool = False
    may_standardise: bool = False
    default_imputation: str = "fill"
    # False if the roles determine the used columns, and incomplete rows are always excluded.
    has_column_options: bool = True
    # Above this, the default algorithm is k-means. None stands for `limits.DEFAULT_TREE_ROWS`.
    max_tree_rows: int | None = None
    # Whether the columns stand for the rows, so that a subset needs both reduced.
    is_pairwise: bool = False
    has_profile_chart: bool = True
    has_map_overview: bool = False
    comparison_template: str = "{rows} were compared on {columns} by {metric} distance"
    method_template: str = "{transposition}The columns used were {columns}, {scaling}."


NUMERIC = Modality(
    "euclidean",
    "measurements",
    comparable_families=(MetricFamily.MAGNITUDE,),
    compares_scalers=True,
    may_standardise=True,
)
MIXED = Modality("gower", "categories and answers", may_standardise=True)
COUNTS = Modality(
    "pearson",
    "counts",
    interpretation_type=interpreters.KeywordInterpretation,
    default_imputation="zero",
)
BINARY = replace(COUNTS, default_metric="tanimoto", label="columns of 0 and 1")
GEOGRAPHIC = Modality(
    "great-circle",
    "coordinates",
    fit_coordinate_encoder,
    interpreters.GeographicInterpretation,
    _list_geographic_metrics,
    comparable_families=(),
    has_column_options=False,
    has_profile_chart=False,
    has_map_overview=True,
)
PRECOMPUTED = Modality(
    "given",
    fit_encoder=encode_distance_matrix,
    interpretation_type=interpreters.PrecomputedInterpretation,
    list_metrics=lambda *_: ["given"],
    is_pairwise=True,
    has_profile_chart=False,
)
TEXT = Modality(
    "cosine",
    fit_encoder=_fit_text_encoder,
    interpretation_type=interpreters.TextInterpretation,
    list_metrics=lambda *_: ["cosine", "euclidean", "manhattan"],
    has_column_options=False,
    # Texts form no compact clusters for a tree to build on.
    max_tree_rows=100,
    comparison_template="{rows} were compared by the topics in their words ({metric} distance)",
    method_template="The words in {columns} were stemmed, stop words were removed, and the "
    "weighted counts were reduced to {dimensions} dimensions by latent semantic analysis.",
)
