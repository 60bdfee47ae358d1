import streamlit as st

from clustering.core.formatting import format_count
from clustering.preprocessing.addresses import is_address_table
from clustering.ui import components, controls, downloads, navigation, session_state
from clustering.ui.maps import show_map
from clustering.ui.messages import show_notices, show_spinner

workspace = main_workspace = navigation.enter_page()
main_source = main_workspace.analysis.source
if is_example := not workspace.analysis.prepared.schema.coordinate_columns:
    with show_spinner("Fetching the example"):
        workspace = session_state.get_example_workspace()
analysis = controls.run_analysis(workspace)

title = f"{analysis.source.title}: {format_count(analysis.k, 'group')}"
description = analysis.explanation
if is_example:
    description = f"“{main_source.title}” has no latitude and longitude, so this is an example."
with st.container(horizontal=True, vertical_alignment="bottom"):
    components.show_heading(title, description)
    if is_example and is_address_table(main_source):
        if st.button("Put your addresses on the map", type="primary"):
            navigation.switch_page("data")
    elif is_example and st.button("Open it on every page"):
        main_workspace.push_source(analysis.source, analysis.user_settings)
        st.rerun()

show_notices(analysis.source.notices)
summary = show_map(analysis, "map", 560)
show_notices(notice for notice in analysis.notices if notice not in analysis.source.notices)
components.show_table(summary.areas, "Each group's centre and extent", height=320)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("Every place and its group:", width="content")
    downloads.show_export_buttons(analysis, [".xlsx", ".csv", ".geojson"], "groups")
