"""Feeds and text columns as a table of documents."""

from dataclasses import replace

import pandas as pd

from clustering.core import Dataset, Role, Settings
from clustering.core.formatting import deduplicate_names
from clustering.core.settings import Choice
from clustering.preprocessing.row_names import get_row_names
from clustering.preprocessing.schema import build_text_schema

DOCUMENT_UNITS = {
    "feed": Choice("Whole feeds", "Groups the feeds, each by all of its posts together."),
    "post": Choice("Single posts", "Groups the posts, whichever feed they come from."),
}
TEXT_REPRESENTATIONS = {
    "topics": Choice(
        "Topics", "Weighs each word by how telling it is, and finds those that go together."
    ),
    "counts": Choice("The textbook's counts", "Counts the words that are neither rare nor common."),
}
_FALLBACK_TITLE_LENGTH = 80


def build_document_table(source: Dataset, reshape: Settings) -> Dataset:
    """Return one row per document, whose columns are word counts if `words` is "counts"."""
    documents = _build_feed_table(source, reshape) if source.feeds else source
    if reshape.words != "counts":
        return documents
    from clustering.preprocessing.text.word_counts import build_word_table

    table, column = documents.table, str(reshape.text or documents.defaults.text)
    schema = build_text_schema(table, documents.defaults.roles or {}, column)
    texts = get_feed_texts(source, reshape) if source.feeds else table[column]
    names = deduplicate_names(get_row_names(table, schema))
    entries = pd.DataFrame({"feed": names, "title": "", "text": texts.to_numpy()}, dtype="str")
    counts = build_word_table(replace(documents, table=entries), reshape.word_share)
    return replace(counts, ids=documents.ids)


def get_feed_texts(source: Dataset, reshape: Settings) -> pd.Series:
    """Return the full text of each document. The document table has only a preview."""
    texts = source.table["title"] + "\n" + source.table["text"]
    if reshape.by == "post":
        return texts
    return texts.groupby(source.table["feed"], sort=False).agg("\n".join).reset_index(drop=True)


def _build_feed_table(source: Dataset, reshape: Settings) -> Dataset:
    entries, titles = source.table, source.table["title"]
    if reshape.by == "post":
        titles = titles.mask(titles == "", entries["text"].str[:_FALLBACK_TITLE_LENGTH])
        table = entries.assign(title=titles)[["title", "feed", "link", "text"]]
        table.columns, ids = ["Post", "Feed", "Link", "Text"], source.ids
        roles = {"Post": Role.NAME, "Link": Role.TEXT, "Text": Role.TEXT}
    else:
        by_feed = titles.groupby(entries["feed"], sort=False)
        previews = by_feed.agg(lambda posts: " · ".join(filter(None, posts[:3])))
        table, ids = (
            previews.reset_index().set_axis(["Feed", "First posts"], axis=1),
            previews.index,
        )
        roles = {"Feed": Role.NAME, "First posts": Role.TEXT}
    defaults = replace(source.defaults, roles=roles, text=table.columns[-1])
    return source.derive_dataset(table, defaults, ids)
