"""An analysis or a prediction as JSON-serialisable data."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import numpy as np

from clustering.core.serialisation import serialise_record
from clustering.pipeline import Analysis, Placement

EXTRAS = ("mds", "verdict")


def serialise_analysis(analysis: Analysis, extras: Collection[str] = ()) -> dict[str, Any]:
    notices = list(analysis.notices)
    record: dict[str, Any] = {
        "names": analysis.names,
        "columns": analysis.columns,
        "settings": asdict(analysis.settings),
        "k": analysis.k,
        "labels": analysis.labels,
        "group_names": analysis.group_names,
        "sse": analysis.sse,
        "sse_history": analysis.sse_history,
        "centres": None if analysis.centres is None else analysis.centres.tolist(),
        "tree": None if analysis.tree is None else analysis.tree.tolist(),
    }
    if "mds" in extras:
        record["mds"] = [None if np.isnan(x) else [x, y] for x, y in analysis.mds.tolist()]
        record["stress"] = analysis.stress
        notices += analysis.prepared.projection.notices
    if "verdict" in extras:
        record["verdict"] = analysis.verdict
        notices += analysis.evaluation.verdict.notices
    return record | {"notices": [serialise_record(notice) for notice in notices]}


def serialise_placement(placement: Placement) -> dict[str, Any]:
    return {
        "names": placement.names,
        "labels": placement.labels,
        "group_names": placement.group_names,
        "nearest": placement.nearest,
        "distances": [None if np.isnan(x) else x for x in placement.distances.tolist()],
        "notices": [serialise_record(notice) for notice in placement.notices],
    }
