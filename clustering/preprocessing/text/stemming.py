"""Snowball stems, or a fixed-length prefix in a language without a stemmer."""

from collections.abc import Sequence

import numpy as np
import Stemmer  # type: ignore[import-not-found, unused-ignore]

from clustering.core import Ints
from clustering.preprocessing.text.stop_words import ENGLISH, is_noise_token, load_stop_words

_PREFIX_LENGTH, _KOREAN_PREFIX_LENGTH = 6, 2


def stem_words(words: Sequence[str], languages: Ints) -> np.ndarray:
    """Return each word's stem, or "" for a stop word. `languages` index `load_stop_words()`."""
    stop_lists, stems = load_stop_words(), np.empty(len(words), object)
    for language in np.unique(languages).tolist():
        code, indices = list(stop_lists)[language], np.flatnonzero(languages == language)
        lowered = [words[index].lower() for index in indices.tolist()]
        try:
            stemmed = Stemmer.Stemmer(code, 0).stemWords(lowered)
        except KeyError:
            length = _KOREAN_PREFIX_LENGTH if code == "ko" else _PREFIX_LENGTH
            stemmed = [word[:length] for word in lowered]
        # English words occur in texts of every language.
        stop_words = stop_lists[code] | stop_lists[ENGLISH]
        stems[indices] = [
            "" if word in stop_words or is_noise_token(word) else stem or word
            for word, stem in zip(lowered, stemmed, strict=True)
        ]
    return stems
