"""Validation of the user's settings."""

from collections.abc import Mapping
from typing import Any

from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.algorithms.kmeans.initialisation import INITIALISERS
from clustering.core import Settings
from clustering.core.serialisation import create_option_error, parse_settings
from clustering.preprocessing.imputation import IMPUTATION_STRATEGIES
from clustering.preprocessing.scaling import SCALERS
from clustering.preprocessing.text.documents import DOCUMENT_UNITS, TEXT_REPRESENTATIONS
from clustering.projection import PROJECTIONS
from clustering.spaces.metrics import METRICS

# The options whose value is a key of a registry. Every record has a `label` and a `help`.
CHOICES: Mapping[str, Mapping[str, Any]] = {
    "algorithm": ALGORITHMS,
    "distance": METRICS,
    "linkage": LINKAGES,
    "scale": SCALERS,
    "start": INITIALISERS,
    "mds": PROJECTIONS,
    "gaps": IMPUTATION_STRATEGIES,
    "by": DOCUMENT_UNITS,
    "words": TEXT_REPRESENTATIONS,
}


def validate_settings(values: Mapping[str, Any]) -> Settings:
    settings = parse_settings(values)
    for name, registry in CHOICES.items():
        if (value := values.get(name)) is not None and value not in registry:
            raise create_option_error(name, value, f"one of: {', '.join(registry)}")
    return settings
