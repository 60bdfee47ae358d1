"""The writer of .groups files. docs/sharing.md describes the format."""

import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from clustering.core import Dataset, Settings
from clustering.core.serialisation import serialise_record
from clustering.core.settings import get_given_values
from clustering.core.version import VERSION
from clustering.pipeline import Analysis
from clustering.sources import analysis_file


def encode_analysis(analysis: Analysis) -> bytes:
    source, settings = _pin_settings(analysis)
    model, metadata = analysis.model, analysis.metadata
    clusters = zip(metadata.names, metadata.colour_indices, metadata.is_renamed, strict=True)
    splits = model.splits and [
        [[label + 1 for label in side] for side in (split.first, split.second)]
        for split in model.splits
    ]
    manifest = {
        "version": analysis_file.FORMAT_VERSION,
        "saved_by": f"Groupfinder {VERSION}",
        "title": analysis.source.title,
        "about": source.description,
        "notices": [serialise_record(notice) for notice in source.notices],
        "feeds": [serialise_record(feed) for feed in source.feeds],
        "settings": get_given_values(settings),
        "groups": [
            {"name": name, "shade": colour_index, "edited": is_renamed}
            for name, colour_index, is_renamed in clusters
        ],
        "sse": model.sse,
        "sse_history": model.sse_history,
        "escapes": model.local_search_steps,
        "splits": splits,
    }
    labels = pd.DataFrame({"group": analysis.partition.row_labels + 1})
    tables = {analysis_file.TABLE: source.table, analysis_file.LABELS: labels}
    if source.read_raw_cells:
        tables[analysis_file.RAW_CELLS] = source.read_raw_cells()
    if (tree := analysis.tree) is not None:
        tables[analysis_file.TREE] = pd.DataFrame(tree, columns=["left", "right", "height", "size"])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        text = json.dumps(manifest, indent=1, default=int)
        archive.writestr(analysis_file.MANIFEST, text, zipfile.ZIP_DEFLATED)
        for member, table in tables.items():
            archive.writestr(member, _encode_parquet(table))
    return content.getvalue()


def _encode_parquet(table: pd.DataFrame) -> bytes:
    """Omit pandas' schema metadata, which the format does not specify."""
    import pyarrow.parquet

    content = io.BytesIO()
    arrow_table = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
    pyarrow.parquet.write_table(arrow_table, content, compression="zstd")
    return content.getvalue()


def _pin_settings(analysis: Analysis) -> tuple[Dataset, Settings]:
    """Return the dataset to save, and settings that leave nothing for a later release to infer."""
    source, prepared = analysis.source, analysis.prepared
    settings, (schema, modality) = replace(analysis.settings, height=None), prepared.base_selection
    if settings.words == "counts" and settings.transpose:
        # The rows are words, which a later release may tokenise differently.
        source, (schema, modality) = analysis.dataset, prepared.selection
        unset = dict.fromkeys(("transpose", "words", "word_share", "by", "text"))
        settings = replace(settings, **unset)
    elif source.feeds or settings.words == "counts":
        return source, settings
    elif not settings.pivot and prepared.base_dataset.table.shape[1] > source.table.shape[1]:
        # The additional columns are coordinates that were parsed from text.
        source = prepared.base_dataset
    roles = {name: inferred.role for name, inferred in schema.roles.items()}
    columns = schema.used if modality.has_column_options else None
    return source, replace(settings, roles=roles, columns=columns)
