"""Queries on an analysis's rows: examples, name search, nearest neighbours and subsets."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clustering.core import Dataset, Floats, Ints, Role, Settings
from clustering.core.formatting import deduplicate_names, format_count, truncate_text
from clustering.interpretation.cluster_summary import ClusterSummary
from clustering.pipeline.analysis import Analysis
from clustering.spaces.base import ALL_ROWS

_MAX_MATCHES = 50
_MAX_NEIGHBOURS = 10
_MAX_EXAMPLES = 4
_MAX_EXAMPLE_LENGTH = 90


@dataclass(frozen=True)
class Example:
    label: str
    # An HTTP or HTTPS URL, or empty.
    link: str = ""


def list_examples(analysis: Analysis, cluster: ClusterSummary) -> list[Example]:
    """Return the representative rows or, for feeds and texts, the representative posts."""
    source, table, prepared = analysis.source, analysis.dataset.table, analysis.prepared
    rows = analysis.partition.positions[list(cluster.representative_indices[:_MAX_EXAMPLES])]
    if source.feeds and not prepared.reshape_settings.transpose:
        is_by_post = prepared.reshape_settings.by == "post"
        posts = source.table.iloc[rows] if is_by_post else _select_posts(analysis, cluster)
        labels, links = posts["title"].mask(posts["title"] == "", posts["text"]), posts["link"]
    elif prepared.schema.text_column:
        link_columns = [name for name in table if name.lower() in ("link", "url")]
        labels = table[prepared.schema.used[0]].iloc[rows]
        links = table[link_columns[0]].iloc[rows].astype(str) if link_columns else [""] * len(rows)
    else:
        return [Example(truncate_text(name)) for name in cluster.representatives[:_MAX_EXAMPLES]]
    return [_create_example(label, link) for label, link in zip(labels, links, strict=True)]


def _create_example(text: str, link: object) -> Example:
    label = truncate_text(text[: 4 * _MAX_EXAMPLE_LENGTH], _MAX_EXAMPLE_LENGTH)
    is_http_url = isinstance(link, str) and link.lower().startswith(("http://", "https://"))
    return Example(label, str(link) if is_http_url else "")


def _select_posts(analysis: Analysis, cluster: ClusterSummary) -> pd.DataFrame:
    """Take the posts with the most cluster keywords, round-robin from the representative feeds."""
    posts, keywords = analysis.source.table, analysis.interpretation.keywords[cluster.number - 1]
    feed_indices = analysis.partition.positions[list(cluster.representative_indices)]
    posts = posts[posts["feed"].isin(posts["feed"].unique()[feed_indices])]
    text = (posts["title"] + " " + posts["text"]).str.lower()
    score = sum(text.str.contains(word, regex=False) for word in keywords)
    posts = posts.assign(score=score).sort_values("score", ascending=False, kind="stable")
    return posts.iloc[np.argsort(posts.groupby("feed").cumcount(), kind="stable")[:_MAX_EXAMPLES]]


def search_rows(analysis: Analysis, query: str) -> Ints:
    """Return the sample indices whose row name contains `query`, shortest name first."""
    names = pd.Series(analysis.names, dtype="str").iloc[analysis.partition.positions].str.lower()
    matches = np.flatnonzero(names.str.contains(query.strip().lower(), regex=False))
    return matches[np.argsort(names.iloc[matches].str.len(), kind="stable")[:_MAX_MATCHES]]


def find_neighbours(analysis: Analysis, sample: int) -> tuple[Ints, Floats]:
    """Return the sample indices nearest to `sample`, excluding itself, and their distances."""
    distances = analysis.prepared.space.compute_distances(slice(sample, sample + 1), ALL_ROWS)[0]
    order = np.argsort(distances, kind="stable")[: _MAX_NEIGHBOURS + 1]
    order = order[order != sample][:_MAX_NEIGHBOURS]
    return order, distances[order]


def build_subset(analysis: Analysis, samples: Ints) -> Dataset:
    """Return a dataset of `samples`, whose defaults preserve the preprocessing and the metric."""
    source, prepared, settings = analysis.source, analysis.prepared, analysis.settings
    schema, rows = prepared.schema, np.sort(analysis.partition.positions[samples])
    title = f"{source.title} ({format_count(len(rows), 'row')})"
    defaults = Settings(distance=settings.distance, scale=settings.scale, gaps=settings.gaps)
    if source.feeds and schema.text_column:
        defaults, feeds = replace(defaults, by=prepared.reshape_settings.by), source.table["feed"]
        if defaults.by == "feed":
            rows = np.flatnonzero(feeds.isin(feeds.unique()[rows]))
        table, ids = source.table.iloc[rows].reset_index(drop=True), source.row_ids[rows]
        return Dataset(title, table, defaults=defaults, feeds=source.feeds, ids=ids)

    roles = {name: inferred.role for name, inferred in schema.roles.items()}
    # A distance matrix also loses the columns of the omitted rows.
    omitted_columns = np.delete(schema.used, rows).tolist() if prepared.modality.is_pairwise else []
    if schema.text_column:
        defaults = replace(defaults, text=schema.used[0])
    elif not prepared.modality.is_pairwise:
        defaults = replace(defaults, columns=schema.used)
    # Unnamed rows keep their original row numbers, in a new name column.
    name_column = {}
    if schema.name_column is None:
        header = deduplicate_names([*roles, "Row"])[-1]
        name_column[header] = pd.array(prepared.get_sample_names(np.sort(samples)), "str")

    def take_rows(table: pd.DataFrame) -> pd.DataFrame:
        subset = table.iloc[rows].drop(columns=omitted_columns).reset_index(drop=True)
        return pd.concat([pd.DataFrame(name_column), subset], axis=1)

    table, read_raw_cells = take_rows(analysis.dataset.table), analysis.dataset.read_raw_cells
    return Dataset(
        title,
        table,
        defaults=replace(defaults, roles={name: roles.get(name, Role.NAME) for name in table}),
        ids=analysis.dataset.row_ids[rows],
        read_raw_cells=read_raw_cells and (lambda: take_rows(read_raw_cells())),
    )
