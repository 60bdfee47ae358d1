"""Combines parsed feeds and their errors into one Dataset."""

from collections.abc import Sequence

import pandas as pd

from clustering.core import Dataset, Feed, GroupfinderError, Notice
from clustering.core.formatting import deduplicate_names, format_count, format_list, truncate_text
from clustering.sources.feeds.parser import Entry, FeedResult, ParsedFeed

_MAX_LABEL_LENGTH = 80


def build_dataset(results: Sequence[tuple[str, FeedResult]]) -> Dataset:
    """Build one row per entry. `results` pairs each URL or file name with its feed or error."""
    labelled = [(truncate_text(source, _MAX_LABEL_LENGTH), result) for source, result in results]
    errors = [(label, error) for label, error in labelled if isinstance(error, GroupfinderError)]
    parsed = [(label, feed) for label, feed in labelled if isinstance(feed, ParsedFeed)]
    if not parsed:
        remedies = {error.remedy for _, error in errors}
        remedy = "Check the addresses, or try again later." if len(remedies) > 1 else remedies.pop()
        problem = f"No feed could be read. {_format_errors(errors)}"
        raise GroupfinderError("no-feed-read", problem, remedy)

    names = deduplicate_names([feed.title or label for label, feed in parsed])
    feeds = {name: feed for name, (_, feed) in zip(names, parsed, strict=True)}
    rows = [(name, *entry) for name, feed in feeds.items() for entry in feed.entries]
    remaining_names = iter(names)
    statuses = tuple(
        Feed(source, next(remaining_names), len(result.entries))
        if isinstance(result, ParsedFeed)
        else Feed(source, "", 0, result.problem)
        for source, result in results
    )
    notices = []
    if errors:
        text = f"{format_count(len(errors), 'feed')} of {len(results):,} could not be read. "
        notices.append(Notice("dead-feeds", text + _format_errors(errors)))
    if truncated_names := [name for name, feed in feeds.items() if feed.is_truncated]:
        text = f"Only the start of each very long feed was kept: {format_list(truncated_names)}."
        notices.append(Notice("feeds-shortened", text))
    title = names[0] if len(names) == 1 else format_count(len(names), "feed")
    table = pd.DataFrame(rows, columns=["feed", *Entry._fields], dtype="str")
    return Dataset(title, table, tuple(notices), feeds=statuses)


def _format_errors(errors: Sequence[tuple[str, GroupfinderError]]) -> str:
    labels: dict[str, list[str]] = {}
    for label, error in errors:
        labels.setdefault(error.problem, []).append(label)
    return " ".join(f"{format_list(labels[problem], max_items=3)}: {problem}" for problem in labels)
