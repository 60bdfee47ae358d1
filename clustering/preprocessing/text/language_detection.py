"""The language of each document and word, detected from stop words.

One stop list for all languages would not do: "war", "car" and "son" are German or French ones.
"""

from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from clustering.core import Floats, Ints
from clustering.preprocessing.text.stop_words import load_stop_words
from clustering.preprocessing.text.term_matrix import TermMatrix, binarise_counts
from clustering.preprocessing.text.term_matrix import build_indicator_matrix as build_indicators

# A document contributes to the prior with this many stop words, and this fraction of its words.
_MIN_STOP_WORDS = 2
_MIN_STOP_FRACTION = 0.1
# In stop words: the weight of a prior of 1, and of a non-ASCII stop word, which is never English.
_STRONG_EVIDENCE = 3.0
# Fewer documents in other languages may be misclassified ones, and would hardly form a cluster.
_MIN_MINORITY_COUNT = 2
_MIN_MINORITY_FRACTION = 0.1


class Languages(NamedTuple):
    """A language is an index into `load_stop_words()`."""

    # The language of most documents that contain the word.
    word_languages: Ints
    prior: Floats
    is_mixed: bool


def detect_languages(terms: TermMatrix, prior: Floats | None = None) -> Languages:
    """Without `prior`, the documents estimate it themselves."""
    presence, words = binarise_counts(terms.counts), [word.lower() for word in terms.words]
    lists = [_index_stop_words().get(word, ()) for word in words]
    starts = np.cumsum([0, *map(len, lists)])
    is_stop_word = build_indicators(list(chain(*lists)), starts, len(load_stop_words())).toarray()
    weights = np.array([1 if word.isascii() else _STRONG_EVIDENCE for word in words], np.float32)
    scores = presence @ (is_stop_word * weights[:, None])
    prior = _estimate_prior(scores, np.diff(presence.indptr)) if prior is None else prior
    scores += _STRONG_EVIDENCE * prior / prior.sum()
    scores[:, prior == 0] = 0
    present, indices, counts = np.unique(scores.argmax(1), return_inverse=True, return_counts=True)
    votes = presence.T @ build_indicators(indices, np.arange(len(indices) + 1), len(present))
    min_minority = max(_MIN_MINORITY_COUNT, _MIN_MINORITY_FRACTION * len(indices))
    is_mixed = bool(len(indices) - counts.max(initial=0) >= min_minority)
    word_languages = present[votes.toarray().argmax(axis=1)] if words else indices[:0]
    return Languages(word_languages, prior, is_mixed)


def _estimate_prior(scores: Floats, word_counts: Ints) -> np.ndarray:
    """Count the documents that are clearly in each language."""
    best = scores.max(axis=1)
    clear = scores[(best >= _MIN_STOP_WORDS) & (best >= _MIN_STOP_FRACTION * word_counts)]
    # Short documents tie between languages. The total score of each language breaks the tie.
    totals = clear.sum(axis=0)
    languages = (clear + totals / (totals.max() + 1)).argmax(axis=1)
    counts = np.bincount(languages, minlength=len(totals)).astype(np.float32)
    # English is assumed if no document shows a language.
    counts[0] += 0.5
    return counts


@cache
def _index_stop_words() -> dict[str, list[int]]:
    """Map each stop word to its languages. Single ASCII letters are no evidence."""
    languages: dict[str, list[int]] = {}
    for language, stop_words in enumerate(load_stop_words().values()):
        for word in stop_words:
            if len(word) > 1 or not word.isascii():
                languages.setdefault(word, []).append(language)
    return languages
