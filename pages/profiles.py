import streamlit as st

from clustering.figures import tables
from clustering.figures.heatmap import plot_heatmap
from clustering.figures.profiles import MAX_FEATURES, plot_profiles
from clustering.pipeline.cross_tabulation import build_cross_table, list_unused_columns
from clustering.ui import components, controls, navigation
from clustering.ui.messages import escape_markdown, show_spinner

analysis = controls.run_analysis(navigation.enter_page())

components.show_heading("Profiles", "What sets each group apart.")
view = components.select_view("profiles", ["Side by side", "Heat map", "Against another column"])

if view == "Side by side":
    alt = "Each group against the average; the table has the figures"
    components.show_chart(plot_profiles(analysis), "profiles", alt)
    table = tables.build_profile_table(analysis, MAX_FEATURES)
    components.show_table(table, "Each group's averages", digits=4)
    if len(analysis.interpretation.profile.features) > MAX_FEATURES:
        st.caption(f"These are the {MAX_FEATURES} in which the groups differ most.")
elif view == "Heat map":
    with show_spinner("Ordering the rows and columns"):
        chart = plot_heatmap(analysis, components.is_mobile_browser())
    st.caption(chart.caption)
    components.show_chart(chart.figure, "heat_map", "The table as colours, with like rows together")
elif names := list_unused_columns(analysis):
    name = st.selectbox("A column that did not form the groups", names, width=360)
    crosstab = build_cross_table(analysis, name)
    st.markdown(escape_markdown(tables.describe_cross_table(name, crosstab)))
    components.show_table(tables.format_cross_table(analysis, crosstab), "Rows by group and value")
else:
    st.info("This table has no spare column, such as a species or a region, to compare with.")
