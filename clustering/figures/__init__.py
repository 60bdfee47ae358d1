"""An Analysis to Plotly and folium objects. This package does not display them."""
