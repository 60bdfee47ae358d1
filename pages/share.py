import streamlit as st

from clustering.exports.reproduction_code import build_command, build_python_code
from clustering.exports.tables import TABLES
from clustering.runtime import limits
from clustering.ui import components, controls, navigation, prediction, session_state
from clustering.ui.downloads import show_export_buttons

workspace = navigation.enter_page()
analysis = controls.run_analysis(workspace)

description = "Take the groups with you, show them to others, or put them to use."
components.show_heading("Share", description)
left, middle, right = st.columns(3, border=True)
with left:
    st.subheader("Report", anchor=False)
    st.caption("One file to mail or print: the verdict, groups, charts and method. It names rows.")
    show_export_buttons(analysis, [".html"], "report")
with middle:
    st.subheader("Your table", anchor=False)
    st.caption("Your rows as you typed them, with each one's group and how well it fits.")
    with st.container(horizontal=True, gap="xsmall"):
        show_export_buttons(analysis, [".xlsx", ".csv", ".tsv", ".geojson"], "groups")
with right:
    st.subheader("Saved analysis", anchor=False)
    st.caption("The data, settings and names. Upload it later to get exactly these groups back.")
    show_export_buttons(analysis, [".groups"], "analysis")

st.subheader("Link", anchor=False)
if link := session_state.build_share_link():
    st.caption("It opens the page that you came from, with your settings but not names you typed.")
    st.code(link, language=None, wrap_lines=True)
else:
    st.markdown("Your data never goes into a link. To show it to someone, send the saved analysis.")

st.subheader("Place new rows in these groups", anchor=False)
prediction.show_prediction(workspace)

with st.expander("For other programs"):
    with st.container(horizontal=True, gap="xsmall"):
        has_matrix = len(analysis.prepared.space) <= limits.MATRIX_ROWS
        for key in ["profiles", "mds"] + ["distances"] * has_matrix:
            show_export_buttons(analysis, [".csv"], key, key, TABLES[key].label)
        show_export_buttons(analysis, [".nwk"], "tree")
    st.radio(
        "The camera on each chart saves it as",
        ["png", "svg"],
        format_func=str.upper,
        horizontal=True,
        key=components.IMAGE_FORMAT_KEY,
        persist_state="session",
    )
    st.code(build_command(analysis), "sh", wrap_lines=True)
    st.code(build_python_code(analysis), wrap_lines=True)
