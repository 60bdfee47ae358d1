"""Character encoding detection."""

import codecs
from typing import Any


def detect_encoding(
    content: bytes, candidates: list[str] | None = None, weights: dict[str, float] | None = None
) -> str | None:
    """Return the most likely codec name among `candidates` (default: all), or None for binary data.

    `weights` multiply the confidence of the codecs that they name.
    """
    import chardet

    options: dict[str, Any] = {"max_bytes": len(content) or 1, "include_encodings": candidates}
    if not weights:  # Faster than scoring every candidate.
        name = chardet.detect(content, **options)["encoding"]
        return name and codecs.lookup(name).name
    guesses = chardet.detect_all(content, ignore_threshold=True, **options)
    scores = {codecs.lookup(g["encoding"]).name: g["confidence"] for g in guesses if g["encoding"]}
    return max(scores, key=lambda codec: scores[codec] * weights.get(codec, 1), default=None)
