import numpy as np
import streamlit as st

from clustering.figures.scatter import describe_stress, find_points_in_polygon, plot_scatter
from clustering.pipeline.row_queries import find_neighbours
from clustering.runtime import limits
from clustering.ui import components, controls, navigation, row_selection
from clustering.ui.messages import show_notices, show_spinner

NAME_MODES = {"fitting": "Where they fit", "all": "All", "none": "None"}

workspace = navigation.enter_page()
analysis = controls.run_analysis(workspace)

with show_spinner("Placing the points"):
    stress = describe_stress(analysis.stress)
description = "Like rows lie close together (multidimensional scaling); the axes mean nothing."
components.show_heading("MDS scatter", f"{description} {stress}")
left, right = st.columns([4, 1], gap="medium")
with right:
    controls.show_option(workspace, "mds")
    name_mode = st.radio(
        "Names", NAME_MODES, format_func=NAME_MODES.get, key="names", persist_state="session"
    )
    match = row_selection.show_row_search(analysis)
    st.caption("Draw around points to list them, or click one for its nearest neighbours.")
with left:
    highlighted = None if match is None else np.append(match, find_neighbours(analysis, match)[0])
    figure = plot_scatter(analysis, name_mode, (820, 560), highlighted)
    alt = "The rows as points, by group"
    polygons, clicked = components.show_lasso_chart(figure, "scatter", alt)

if polygons:
    selections = [find_points_in_polygon(analysis, polygon) for polygon in polygons]
    row_selection.show_selected_rows(workspace, np.unique(np.concatenate(selections)), "selected")
elif (sample_index := match if clicked is None else clicked) is not None:
    row_selection.show_neighbours(analysis, sample_index)
if (row_count := len(analysis.prepared.space)) > limits.DRAWN_POINTS:
    st.caption(f"About {limits.DRAWN_POINTS:,} of the {row_count:,} rows are drawn.")
show_notices([*analysis.prepared.projection.notices, *analysis.notices])
