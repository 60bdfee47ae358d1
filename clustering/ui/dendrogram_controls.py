"""The dendrogram's controls: the cut height and the opened branches."""

import math

import streamlit as st

from clustering.algorithms.hierarchical.tree_cut import find_cut_height
from clustering.core import Floats
from clustering.core.settings import OPTIONS
from clustering.pipeline import Analysis
from clustering.ui.widgets import bind_value
from clustering.ui.workspace import Workspace

_OPENED_NODES = "opened_nodes"


def show_cut_slider(workspace: Workspace, tree: Floats) -> float:
    """Return the height at which to draw the cut."""
    analysis = workspace.analysis
    if (height := analysis.settings.height) is None:
        height = find_cut_height(tree, analysis.k)
    if (root_height := find_cut_height(tree, 1)) > 0:
        decimals = 2 - math.floor(math.log10(root_height))
        step = 10.0**-decimals
        maximum = math.ceil(root_height / step) * step
        template = f"%.{max(decimals, 0)}f {analysis.prepared.metric.unit}".strip()
        value = min(height, maximum)
        binding = bind_value("cut", value, lambda new: workspace.queue_changes(height=new, k=None))
        st.slider(OPTIONS["height"].label, 0.0, maximum, step=step, format=template, **binding)
    return height


def get_opened_nodes(analysis: Analysis) -> list[int]:
    """Return the mutable stack of clicked nodes, which is reset when the tree changes."""
    key = (analysis.source.digest, analysis.prepared.space_key, analysis.clustering.model_settings)
    if st.session_state.get(_OPENED_NODES, (None,))[0] != key:
        st.session_state[_OPENED_NODES] = (key, [])
    return st.session_state[_OPENED_NODES][1]
