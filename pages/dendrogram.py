import streamlit as st

from clustering.algorithms.hierarchical.tree_cut import get_monotonic_heights
from clustering.exports.text import format_tree
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.tree_layout import compute_tree_layout
from clustering.runtime import limits
from clustering.selection.settings_summary import describe_algorithm
from clustering.ui import components, controls, navigation, row_selection
from clustering.ui.dendrogram_controls import get_opened_nodes, show_cut_slider
from clustering.ui.messages import show_notices, show_spinner

MIN_TOP_BRANCHES = 32
# With more rows, the first screen of the full tree would show only part of one cluster.
MAX_EXPANDED_ROWS = 120

workspace = navigation.enter_page()
analysis = controls.run_analysis(workspace)
row_count = len(analysis.prepared.space)

description = "Like rows join near the left, and the cut makes the groups."
if not analysis.algorithm.builds_tree:
    description = (
        f"{describe_algorithm(analysis.settings)} builds no tree, so this is the hierarchical "
        "tree in your groups' colours. Where a branch has one colour, the two agree."
    )
components.show_heading("Dendrogram", f"{description} Click a dot to open its branch.")
with show_spinner("Building the tree"):
    hierarchical = analysis.but(algorithm="hierarchical")
    tree = hierarchical.clustering.tree
assert tree is not None
merges = tree.merges

opened = get_opened_nodes(hierarchical)
root = next((node for node in reversed(opened) if node >= row_count), None)
branch_size = row_count if root is None else int(merges[root - row_count, 3])
with st.container(horizontal=True, vertical_alignment="center", gap="large"):
    views = ["Every row"] * (branch_size <= limits.DRAWN_LEAVES) + ["Top branches"]
    views += ["Text"] * (row_count <= limits.SHOWN_ROWS)
    default_view = "Top branches" if branch_size > MAX_EXPANDED_ROWS else None
    view = components.select_view(f"tree_{branch_size}", views, default_view)
    cut_height = show_cut_slider(workspace, merges) if analysis.algorithm.builds_tree else None
    if st.button("With a heat map", type="tertiary", icon=":material/grid_on:"):
        navigation.switch_page("profiles", view="Heat map")
    if opened and st.button("Back", icon=":material/arrow_back:"):
        opened.pop()
        st.rerun()

with st.container():
    if opened and opened[-1] < row_count:
        row_selection.show_neighbours(analysis, opened[-1])
if view == "Text":
    st.code(format_tree(analysis, merges), language=None, height=560)
    st.caption("Each dash is a join, with the distance at which it happens.")
else:
    max_leaves = limits.DRAWN_LEAVES
    if view == "Top branches":
        max_leaves = min(max(MIN_TOP_BRANCHES, 2 * analysis.k), max_leaves)
    layout = compute_tree_layout(merges, analysis.partition.labels, max_leaves, root)
    max_name_length = 18 if components.is_mobile_browser() else 48
    figure = plot_dendrogram(analysis, merges, layout, cut_height, max_name_length)
    alt = "The tree of rows; the Text view has it in words"
    components.show_chart(figure, "dendrogram", alt, lambda p: opened.append(int(p["customdata"])))
    if inversion_count := int((get_monotonic_heights(merges) > merges[:, 2]).sum()):
        st.caption(
            f"Joins that lie below an earlier one ({inversion_count:,} here) are drawn level with "
            "it. Point at a join for its true distance."
        )
    if root is not None:
        row_selection.show_selected_rows(workspace, layout.get_node_rows(root), "in this branch")
show_notices(dict.fromkeys([*analysis.notices, *tree.notices]))
