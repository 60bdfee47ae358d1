from clustering.ui import components, controls, evaluation, navigation

workspace = navigation.enter_page()
controls.run_analysis(workspace)

components.show_heading("Evidence", "How many groups there are, and whether to believe them.")
views = {
    "Are they real?": evaluation.show_stability,
    "How many?": evaluation.show_k_sweep,
    "Does it depend on my settings?": evaluation.show_sensitivity,
}
views[components.select_view("evidence", list(views))](workspace)
