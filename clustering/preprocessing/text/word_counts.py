"""The feed × word count table (Segaran, Programming Collective Intelligence, chapter 3)."""

from dataclasses import replace

import pandas as pd

from clustering.core import Dataset, GroupfinderError, Notice, Role
from clustering.core.formatting import format_count
from clustering.preprocessing.text.term_matrix import count_document_frequencies, count_terms
from clustering.runtime import limits

DEFAULT_FREQUENCY_RANGE = (0.1, 0.5)
# Tried in order. The second still excludes words such as "the", which occur in every feed.
_DEFAULT_RANGES = (DEFAULT_FREQUENCY_RANGE, (0.1, 0.9), (0.0, 1.0))


def build_word_table(dataset: Dataset, word_share: tuple[float, float] | None) -> Dataset:
    """Count the words of each feed in a Dataset of entries, by descending document frequency.

    A word is kept if the fraction of feeds that contain it is within `word_share`. Both bounds are
    exclusive, except for an upper bound of 1.
    """
    entries, notices = dataset.table, list(dataset.notices)
    texts = entries["title"].fillna("") + " " + entries["text"].fillna("")
    feeds = texts.groupby(entries["feed"], sort=False).agg(" ".join)
    counts, terms = count_terms(feeds)
    frequencies = dict(zip(terms, count_document_frequencies(counts).tolist(), strict=True))
    if not frequencies:
        raise GroupfinderError("no-words", "These feeds hold no words.", "Use feeds with text.")

    bounds = _choose_range(frequencies, len(feeds)) if word_share is None else word_share
    feeds_text, range_text = format_count(len(feeds), "feed"), _format_range(bounds)
    if word_share is None and bounds != DEFAULT_FREQUENCY_RANGE:
        low, high = DEFAULT_FREQUENCY_RANGE
        kept = f"words used by {range_text} of them" if bounds[1] < 1 else "all words"
        text = (
            f"With only {feeds_text}, the usual range of {low:.0%} to {high:.0%} holds no word "
            f"that two feeds share, so {kept} were kept."
        )
        notices.append(Notice("word-share-widened", text))
    if not (words := _filter_words(frequencies, bounds, len(feeds))):
        remedy = "Widen the range of words to keep, or add more feeds."
        problem = f"No word is used by {range_text} of the {feeds_text}."
        raise GroupfinderError("no-words", problem, remedy)
    words.sort(key=lambda word: (-frequencies[word], word))
    if len(words) > limits.WORDS:
        text = f"Of {len(words):,} words, the {limits.WORDS:,} that most feeds use were kept."
        notices.append(Notice("words-capped", text))
        words = words[: limits.WORDS]

    values = counts[:, pd.Index(terms).get_indexer(words)].toarray().astype(float)
    table = pd.DataFrame(values, columns=words)
    table.insert(0, "Feed", list(feeds.index))
    # Explicit roles keep words such as "id" and "lat" from being inferred as IDs or coordinates.
    roles = {"Feed": Role.NAME} | dict.fromkeys(words, Role.NUMERIC)
    defaults = replace(dataset.defaults, distance="pearson", scale="none", roles=roles)
    return Dataset(dataset.title, table, tuple(notices), dataset.description, defaults)


def _filter_words(frequencies: dict[str, int], bounds: tuple[float, float], n: int) -> list[str]:
    """Return the words whose document frequency among `n` feeds is within `bounds`."""
    low, high = bounds
    allowed = {i for i in range(1, n + 1) if low < i / n and (i / n < high or high >= 1)}
    return [word for word, frequency in frequencies.items() if frequency in allowed]


def _choose_range(frequencies: dict[str, int], feed_count: int) -> tuple[float, float]:
    """Return the narrowest range that keeps a word shared by two feeds, which similarity needs."""
    for bounds in _DEFAULT_RANGES:
        if any(frequencies[word] > 1 for word in _filter_words(frequencies, bounds, feed_count)):
            return bounds
    return _DEFAULT_RANGES[-1]


def _format_range(bounds: tuple[float, float]) -> str:
    low, high = (f"{100 * bound:g}%" for bound in bounds)
    return f"more than {low}" if bounds[1] >= 1 else f"more than {low} and fewer than {high}"
