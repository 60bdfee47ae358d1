"""The words that distinguish each cluster from the others."""

from collections.abc import Sequence
from os.path import commonprefix

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from clustering.preprocessing.text import term_matrix
from clustering.preprocessing.text.language_detection import detect_languages
from clustering.preprocessing.text.lsa import normalise_log_counts
from clustering.preprocessing.text.stemming import stem_words

# Bounds the log ratio for a word that occurs in one cluster only.
_SMOOTHING = 0.02
# Near-duplicate words have a common prefix and short suffixes.
_MIN_PREFIX_LENGTH, _MAX_SUFFIX_LENGTH = 4, 3


def find_keywords(
    counts: csr_array | ArrayLike, words: Sequence[str], labels: ArrayLike, max_keywords: int = 8
) -> list[list[str]]:
    """Return for each label the words that are frequent inside it and rare outside, best first.

    A keyword must occur in two members, unless the cluster is a singleton. A list can be empty.
    """
    counts, labels = term_matrix.convert_to_counts(counts), np.asarray(labels)
    languages = detect_languages(term_matrix.TermMatrix(counts, list(words))).word_languages
    stems = stem_words(words, languages).tolist()
    n, sizes = len(labels), np.bincount(labels)
    membership = term_matrix.build_indicator_matrix(labels, np.arange(n + 1), len(sizes)).T.tocsr()
    # The two products have the same sparsity pattern, so their sorted `data` arrays align.
    weights = (membership @ normalise_log_counts(counts)).sorted_indices()
    document_frequencies = (membership @ term_matrix.binarise_counts(counts)).sorted_indices()
    total_weights = weights.sum(axis=0)

    keywords = []
    for label, size in enumerate(sizes.tolist()):
        cells = slice(*weights.indptr[label : label + 2])
        columns, inside = weights.indices[cells], weights.data[cells] / size
        outside = (total_weights[columns] - weights.data[cells]) / max(n - size, 1)
        scores = inside * np.log(inside / (outside + _SMOOTHING * inside))
        is_eligible = (scores > 0) & (document_frequencies.data[cells] >= min(size, 2))
        ranked = columns[is_eligible][np.argsort(-scores[is_eligible], kind="stable")]
        word_by_stem: dict[str, str] = {}
        for column in ranked.tolist():
            if len(word_by_stem) >= max_keywords:
                break
            word, stem = words[column], stems[column]
            if stem and not any(_is_near_duplicate(word, kept) for kept in word_by_stem.values()):
                word_by_stem.setdefault(stem, word)
        keywords.append(list(word_by_stem.values()))
    return keywords


def _is_near_duplicate(first: str, second: str) -> bool:
    """Detect related words with different stems: "economy" and "economic", "play" and "player"."""
    first, second = (word.lower().replace(" ", "") for word in (first, second))
    prefix_length = len(commonprefix([first, second]))  # noqa: RUF071
    shorter, longer = sorted((len(first), len(second)))
    min_length = max(_MIN_PREFIX_LENGTH, shorter - 1, longer - _MAX_SUFFIX_LENGTH)
    # "Question 1" and "Question 2" are different items.
    return prefix_length >= min_length and (first + second).isalpha()
