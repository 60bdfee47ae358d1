"""Row search, nearest neighbours, and the actions on selected rows."""

import numpy as np
import pandas as pd
import streamlit as st

from clustering.core import Ints, Settings
from clustering.core.formatting import format_count, format_number, truncate_text
from clustering.exports.tables import build_display_table, build_export_table
from clustering.pipeline import Analysis
from clustering.pipeline.row_queries import build_subset, find_neighbours, search_rows
from clustering.ui import components, downloads, navigation
from clustering.ui.messages import escape_markdown, show_error
from clustering.ui.workspace import Workspace


def show_selected_rows(workspace: Workspace, sample_indices: Ints, title_suffix: str) -> None:
    analysis = workspace.analysis
    table = build_display_table(analysis).iloc[analysis.partition.positions[sample_indices]]

    def build_table() -> pd.DataFrame:
        return build_export_table(analysis).iloc[table.index]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = f"{format_count(len(table), 'row')} {title_suffix}"
        st.subheader(title, anchor=False, width="content")
        downloads.show_table_button("Download these", analysis.source, build_table, "rows.csv")
        icon = ":material/filter_alt:"
        is_clicked = st.button("Group only these", icon=icon, disabled=len(table) < 2)
    if is_clicked:
        if error := workspace.push_source(build_subset(analysis, sample_indices), Settings()):
            show_error(error)
        else:
            navigation.switch_page("groups")
    components.show_table(table, "The chosen rows with their groups", height=300)


def show_row_search(analysis: Analysis) -> int | None:
    """Return the sample index of the selected match, if any."""
    text = st.text_input("Find a row", placeholder="Part of its name", icon=":material/search:")
    if not text.strip():
        return None
    if not len(matches := search_rows(analysis, text)):
        st.caption("No name holds that.")
        return None
    if len(matches) == 1:
        return int(matches[0])
    names = dict(zip(matches.tolist(), analysis.prepared.get_sample_names(matches), strict=True))
    return st.selectbox("Matches", names, format_func=names.__getitem__)


def show_neighbours(analysis: Analysis, sample_index: int) -> None:
    prepared, labels = analysis.prepared, analysis.partition.labels
    neighbours, distances = find_neighbours(analysis, sample_index)
    # The label of a noise point, -1, selects the last title.
    titles = [*(cluster.title for cluster in analysis.clusters), "no group"]
    name = prepared.get_sample_names(np.array([sample_index]))[0]
    st.subheader(escape_markdown(f"Nearest to {truncate_text(name, 60)}"), anchor=False)
    st.caption(escape_markdown(f"Its group: {titles[labels[sample_index]]}"))
    table = {
        "Row": prepared.get_sample_names(neighbours),
        "Group": [titles[label] for label in labels[neighbours]],
        "Distance": [f"{format_number(x)} {prepared.metric.unit}".strip() for x in distances],
    }
    components.show_table(pd.DataFrame(table), "The nearest rows")
