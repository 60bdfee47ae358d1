"""The resolved settings of each stage: the requested values, and defaults chosen from the data."""

from dataclasses import replace

from clustering.algorithms import ALGORITHMS
from clustering.core import Dataset, Floats, GroupfinderError, Settings
from clustering.core.settings import STAGE_OPTIONS, Stage, get_given_values, select_options
from clustering.preprocessing.scaling import compute_deviations
from clustering.runtime import limits
from clustering.selection.modalities import Modality
from clustering.spaces.metrics import METRICS

# With so few feeds, only their posts can form clusters.
_MAX_FEEDS_BY_POST = 3
# So many columns are genes, pixels or wavelengths, in which scaling would amplify the noise.
_MAX_STANDARDISED_COLUMNS = 499
_DEVIATION_SAMPLE_ROWS = 20_000


def resolve_reshape_settings(requested: Settings, source: Dataset) -> Settings:
    transpose = requested.transpose or None
    if not source.feeds and not requested.text:
        return Settings(transpose=transpose, pivot=requested.pivot)
    words = requested.words or ("counts" if requested.word_share else "topics")
    # Only counts can be transposed, to cluster the words themselves.
    words = "counts" if transpose else words
    word_share = requested.word_share if words == "counts" else None
    settings = Settings(transpose=transpose, words=words, word_share=word_share)
    if not source.feeds:
        return replace(settings, text=requested.text)
    has_few_feeds = sum(feed.problem is None for feed in source.feeds) <= _MAX_FEEDS_BY_POST
    return replace(settings, by=requested.by or ("post" if has_few_feeds else "feed"))


def resolve_metric(requested: Settings, modality: Modality) -> str:
    key = requested.distance or modality.default_metric
    if (requirement := METRICS[key].requirement) and key != modality.default_metric:
        problem = f"distance={key!r} needs {requirement[0]}."
        raise GroupfinderError("unsuitable-distance", problem, requirement[1])
    return key


def resolve_encoding_settings(requested: Settings, modality: Modality) -> Settings:
    gaps = requested.gaps or modality.default_imputation
    return select_options(requested, STAGE_OPTIONS[Stage.ENCODING], gaps=gaps)


def resolve_space_settings(
    requested: Settings, modality: Modality, distance: str, values: Floats
) -> Settings:
    max_ratio, scale = METRICS[distance].max_deviation_ratio, requested.scale
    if max_ratio and not scale and modality.may_standardise:
        scale = "standard" if _have_different_units(values, max_ratio) else None
    scale = scale if scale and max_ratio else "none"
    return select_options(requested, STAGE_OPTIONS[Stage.SCALING], distance=distance, scale=scale)


def _have_different_units(values: Floats, max_ratio: float) -> bool:
    if values.shape[1] > _MAX_STANDARDISED_COLUMNS:
        return False
    deviations = compute_deviations(values[:: len(values) // _DEVIATION_SAMPLE_ROWS + 1])
    deviations = deviations[deviations > 0]
    return len(deviations) > 1 and deviations.max() > max_ratio * deviations.min()


def resolve_model_settings(
    user_settings: Settings, requested: Settings, modality: Modality, row_count: int
) -> Settings:
    """Return the algorithm and the options that it reads."""
    given = get_given_values(user_settings).keys()
    implied = next((key for key, spec in ALGORITHMS.items() if given & spec.implied_by), None)
    is_small = row_count <= (modality.max_tree_rows or limits.DEFAULT_TREE_ROWS)
    default = requested.algorithm or ("hierarchical" if is_small else "kmeans")
    algorithm = ALGORITHMS[key := user_settings.algorithm or implied or default]
    if user_settings.height is not None and not algorithm.builds_tree:
        problem = f"height={user_settings.height} needs a tree, and algorithm={key!r} builds none."
        raise GroupfinderError("bad-setting", problem, "Use the hierarchical algorithm.")
    max_k = limits.TREE_CLUSTERS if algorithm.builds_tree else limits.CLUSTERS
    if min(requested.k or 0, row_count) > max_k:
        problem = f"k={requested.k} is too large: {algorithm.label} can make {max_k:,} groups."
        raise GroupfinderError("too-many-groups", problem, "Ask for fewer.")
    defaults = algorithm.choose_defaults(row_count)
    unset = {name: value for name, value in defaults.items() if getattr(requested, name) is None}
    return select_options(requested, algorithm.options, algorithm=key, **unset)
