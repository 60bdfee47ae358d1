import streamlit as st

from clustering.core.formatting import format_number
from clustering.figures.animation import plot_iterations
from clustering.figures.sse import build_split_table, describe_sse, plot_sse
from clustering.pipeline.iteration_history import find_worst_initialisation
from clustering.selection.settings_summary import describe_algorithm
from clustering.ui import components, controls, navigation
from clustering.ui.messages import escape_markdown, show_notices, show_spinner

workspace = navigation.enter_page()
analysis = controls.run_analysis(workspace)

components.show_heading(
    "SSE after each split" if analysis.model.splits is not None else "SSE per iteration",
    "The SSE (sum of squared errors) adds up how far each row is from the centre of its group. "
    "Lower means tighter groups.",
)
# `baseline` is the label and the SSE of another result, with which `run` is compared.
run, baseline = analysis, None
with st.container(), show_spinner("Running k-means"):
    if analysis.sse_history is None:
        run = analysis.but(algorithm="kmeans", k=analysis.k).validate_input()
        baseline = (describe_algorithm(analysis.settings), analysis.sse)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("Your algorithm has no iterations, so this is k-means on the same rows.")
            changes = {"algorithm": "kmeans", "k": run.k}
            st.button("Use k-means", on_click=workspace.queue_changes, kwargs=changes)
    elif analysis.settings.escape is False:
        baseline = ("With escapes", analysis.but(escape=True).sse)
    summary = describe_sse(run)
    is_stuck = run is analysis and baseline is not None and baseline[1] < 0.999 * run.sse
    if baseline and is_stuck:
        better_sse = format_number(baseline[1])
        summary += f" It is stuck in a local minimum: a better start reaches {better_sse}."

with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = components.select_view("sse", ["The curve", "Watch it work"])
    is_clicked = run.settings.start is not None and not is_stuck and st.button("Show a bad start")
    if is_stuck:
        st.button("Let it escape", on_click=lambda: workspace.queue_changes(escape=None))
if is_clicked:
    with show_spinner("Trying random starts"):
        worst = find_worst_initialisation(analysis)
    if worst:
        k, seed = worst.k, worst.settings.seed
        workspace.queue_changes(algorithm="kmeans", k=k, start="random", escape=False, seed=seed)
        st.rerun()
    st.info("Every start that was tried ends equally well here. Try more groups.")

if view == "The curve":
    components.show_chart(plot_sse(run, baseline), "sse", summary)
else:
    chart_container = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Crosses are centres. Press Play, or drag the slider to step through.")
        # Plotly's animation controls are not accessible by keyboard.
        step = st.number_input("Go to step", 0, len(run.sse_history or ()) - 1, width=140)
    with chart_container:
        with show_spinner("Replaying the run"):
            figure = plot_iterations(run, baseline, step, components.is_mobile_browser())
        components.show_chart(figure, "replay", f"The centres moving step by step. {summary}")
st.markdown(escape_markdown(summary))
if run.model.splits:
    components.show_table(build_split_table(run), "Which group each split divided")
show_notices(analysis.notices)
