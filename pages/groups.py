import streamlit as st

from clustering.core.formatting import format_count
from clustering.exports.tables import build_display_table
from clustering.figures.scatter import describe_stress, plot_scatter
from clustering.ui import cards, components, controls, downloads, navigation
from clustering.ui.messages import show_notices, show_spinner

MAX_CARDS_WITHOUT_SCROLLING = 7

workspace = navigation.enter_page()
analysis = controls.run_analysis(workspace)

if workspace.is_default_sample:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Groupfinder finds the groups in a table, feeds or places, and tells you whether they "
            "are real. This is an example.",
            width="stretch",
        )
        if st.button("Use your own data", type="primary", icon=":material/upload_file:"):
            navigation.switch_page("data")
title = f"{analysis.source.title}: {format_count(analysis.k, 'group')}"
components.show_heading(title, analysis.explanation)
verdict_container = st.container()
left, right = st.columns(2, gap="medium")
chart_container = right.container()
is_scrolling = analysis.k > MAX_CARDS_WITHOUT_SCROLLING
with left.container(height=640 if is_scrolling else "content", border=is_scrolling, gap="xsmall"):
    cards.show_cluster_cards(workspace)
with right:
    show_notices(analysis.notices)

with chart_container:
    if analysis.prepared.modality.has_map_overview:
        from clustering.ui.maps import show_map

        show_map(analysis, "overview_map", 440)
    else:
        with show_spinner("Drawing the picture"):
            figure = plot_scatter(analysis, size=(500, 440)).update_layout(showlegend=False)
        components.show_chart(figure, "overview", "The rows as points, coloured by group")
        st.caption(f"Like rows lie close together. {describe_stress(analysis.stress)}")

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Every row and its group", anchor=False, width="content")
    downloads.show_export_buttons(analysis, [".xlsx", ".csv"], "groups")
components.show_table(build_display_table(analysis), "Every row with its group")

# The slowest stages run last, so that they delay no other element.
with verdict_container:
    cards.show_verdict(analysis)
with chart_container:
    with show_spinner("Checking each group"):
        st.caption(cards.summarise_stability(analysis))
    st.page_link(navigation.create_page("evidence"), label="See the evidence", help="")
