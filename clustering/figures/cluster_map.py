"""The map: a base that depends only on the locations, and a layer that shows their clusters."""

import base64
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import folium
import numpy as np
from folium.template import Template
from jinja2 import StrictUndefined
from scipy.spatial import ConvexHull, QhullError
from xstatic.pkg import leaflet

from clustering.core import Floats, Ints, Notice
from clustering.figures import style
from clustering.pipeline import Analysis
from clustering.pipeline.geographic_summary import GeographicSummary
from clustering.preprocessing.row_names import convert_to_text

_MAX_SVG_POINTS = 2_000
_MAX_OUTLINES = 200
_MAX_TOOLTIP_COLUMNS = 4
# The limit of Leaflet's Web Mercator projection.
_MAX_LATITUDE = 85.0


@dataclass(frozen=True)
class ClusterMap:
    """The layer is separate, so that a page can replace it without resetting the viewport."""

    base: folium.Map
    cluster_layer: folium.FeatureGroup
    notices: tuple[Notice, ...]


class _PointLayer(folium.MacroElement):
    """Calls point_layer.js, whose `data` parameter receives the constructor's keywords."""

    _template = Template(
        "{% macro script(this, kwargs) %}"
        "(\n{{ this.script }})({{ this._parent.get_name() }}, {{ this.data|tojson }});"
        "{% endmacro %}",
        undefined=StrictUndefined,
    )
    script = Path(__file__).with_name("point_layer.js").read_text()

    def __init__(self, **data: object) -> None:
        super().__init__()
        self.data = data


def build_cluster_map(
    analysis: Analysis, locations: GeographicSummary, has_tiles: bool = True
) -> ClusterMap:
    labels, meridian = locations.labels, _find_central_meridian(locations.degrees[:, 1])
    centres = _wrap_longitudes(locations.centres, meridian)
    # Each location is drawn on the same side of the antimeridian as its cluster's centre.
    degrees = _wrap_longitudes(locations.degrees, np.append(centres[:, 1], meridian)[labels])
    drawn = style.sample_drawn_rows(labels)
    samples = locations.sample_indices[drawn]
    outlined_labels = (locations.areas["Group"] - 1).tolist()[:_MAX_OUTLINES]
    details = _format_tooltip_columns(analysis, samples)
    names = [style.escape_label(name, 120) for name in analysis.prepared.get_sample_names(samples)]
    columns = [*degrees[drawn].T.tolist(), labels[drawn].tolist(), names, *details.values()]
    markers, titles = style.get_marker_styles(analysis), style.list_cluster_titles(analysis)
    clusters = {
        label: {"title": titles[label], "colour": marker.colour, "symbol": marker.symbol}
        for marker in markers
        for label in marker.labels
    }
    layer = folium.FeatureGroup(name="Groups")
    _PointLayer(
        points=list(zip(*columns, strict=True)),
        headers=[style.escape_label(name) for name in details],
        centres=[[*centres[label].tolist(), label] for label in outlined_labels],
        outlines=[[label, _compute_hull(degrees[labels == label])] for label in outlined_labels],
        groups=clusters,
        legend=[(marker.colour, marker.symbol, marker.legend) for marker in markers],
        radius=6.5 if len(drawn) <= 500 else 4,
    ).add_to(layer)
    notices = []
    if missing_count := len(analysis.prepared.space) - len(labels):
        text = f"{missing_count:,} of the grouped rows have no usable coordinates"
        notices.append(Notice("rows-not-mapped", f"{text}, and are not drawn."))
    if len(drawn) < len(labels):
        text = f"All {len(labels):,} places were grouped and outlined"
        notices.append(Notice("map-thinned", f"{text}; a sample of {len(drawn):,} is drawn."))
    base = _build_base_map(_wrap_longitudes(locations.degrees, meridian), has_tiles)
    return ClusterMap(base, layer, tuple(notices))


def _format_tooltip_columns(analysis: Analysis, samples: Ints) -> dict[str, list[str]]:
    table, schema = analysis.dataset.table, analysis.prepared.schema
    names = [name for name in table if name not in (schema.name_column, *schema.coordinate_columns)]
    rows = table[names[:_MAX_TOOLTIP_COLUMNS]].iloc[analysis.partition.positions[samples]]
    return {
        name: [style.escape_label(cell[:200]) for cell in convert_to_text(column).fillna("")]
        for name, column in rows.items()
    }


def _find_central_meridian(longitudes: Floats) -> float:
    """Return 0 or, for data across the antimeridian, the meridian opposite the widest interval."""
    ordered = np.sort((longitudes + 180) % 360 - 180)
    intervals = np.diff(ordered, append=ordered[0] + 360)
    start, width = ordered[intervals.argmax()], intervals.max()
    return float(start + width / 2 + 180) if width > intervals[-1] + 60 else 0.0


def _wrap_longitudes(degrees: Floats, meridian: float | Floats) -> Floats:
    """Return the same locations, with longitudes within 180° of `meridian`."""
    longitudes = (degrees[:, 1] - meridian + 180) % 360 + meridian - 180
    return np.column_stack([degrees[:, 0], longitudes]).round(6)


def _compute_hull(degrees: Floats) -> list[list[float]]:
    """Return the convex hull in the Mercator projection. A cluster around a pole has none."""
    if np.ptp(degrees[:, 1]) > 270:
        return []
    latitudes = np.radians(degrees[:, 0].clip(-_MAX_LATITUDE, _MAX_LATITUDE))
    try:
        hull = ConvexHull(np.column_stack([np.arctanh(np.sin(latitudes)), degrees[:, 1]]))
    except QhullError:  # The locations are collinear.
        return []
    return degrees[hull.vertices].tolist()


def _build_base_map(degrees: Floats, has_tiles: bool) -> folium.Map:
    base = folium.Map(
        location=np.median(degrees, axis=0).tolist(),
        tiles="OpenStreetMap" if has_tiles else None,
        control_scale=True,
        prefer_canvas=len(degrees) > _MAX_SVG_POINTS,
        zoom_snap=0.25,
        font_size="12px",
    )
    # folium's default scripts load from other hosts, and the map stays blank if any of them fails.
    base.default_js = [("leaflet", _build_data_url("leaflet.js", "text/javascript"))]
    base.default_css = [("leaflet_css", _build_data_url("leaflet.css", "text/css"))]
    bounds = [degrees.min(axis=0).tolist(), degrees.max(axis=0).tolist()]
    base.fit_bounds(bounds, padding=(30, 30), max_zoom=15)
    return base


@cache
def _build_data_url(file_name: str, mime_type: str) -> str:
    content = Path(leaflet.BASE_DIR, file_name).read_bytes()
    return f"data:{mime_type};base64,{base64.b64encode(content).decode()}"
