"""The map component. folium is slow to import, so only pages that show a map import this."""

from streamlit_folium import st_folium

from clustering.figures.cluster_map import build_cluster_map
from clustering.pipeline import Analysis
from clustering.pipeline.geographic_summary import GeographicSummary, summarise_locations
from clustering.ui.messages import show_notices, show_spinner


def show_map(analysis: Analysis, key: str, height: int) -> GeographicSummary:
    with show_spinner("Drawing the map"):
        summary = summarise_locations(analysis)
        layers = build_cluster_map(analysis, summary)
    # As a separate layer, the clusters can change without resetting the viewport.
    st_folium(layers.base, key, height, None, [], feature_group_to_add=layers.cluster_layer)
    show_notices(layers.notices)
    return summary
