"""Headings, view selectors, charts and tables that several pages use."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from clustering.core import Floats
from clustering.core.formatting import format_count
from clustering.runtime import limits
from clustering.ui.messages import escape_markdown
from clustering.ui.query_parameters import VIEW_KEY
from clustering.ui.widgets import Handler, bind_event

IMAGE_FORMAT_KEY = "image_format"
VIEW_KEY_PREFIX = "view_"
# A cell shows one line, and sending entire articles would take megabytes.
_MAX_CELL_LENGTH = 200


def show_heading(title: str, description: str) -> None:
    with st.container(gap=None):
        st.title(escape_markdown(title), anchor=False)
        st.markdown(escape_markdown(description))


def is_mobile_browser() -> bool:
    """A proxy for the screen width, which the server does not know."""
    return "Mobi" in st.context.headers.get("User-Agent", "")


def select_view(name: str, views: list[str], default: str | None = None) -> str:
    """Unlike st.tabs, this persists the selection, and only the selected view is computed."""
    key, default = VIEW_KEY_PREFIX + name, default or views[0]
    slugs = {view: re.sub(r"\W+", "-", view.lower()).strip("-") for view in views}
    linked = next((view for view in views if slugs[view] == st.query_params.get(VIEW_KEY)), None)
    st.session_state.setdefault(key, linked or default)
    view = st.segmented_control(
        "Show", views, required=True, label_visibility="collapsed", key=key, persist_state="session"
    )
    if not view or view == default:
        st.query_params.pop(VIEW_KEY, None)
    elif view != linked:
        st.query_params[VIEW_KEY] = slugs[view]
    return view or default


def show_chart(figure: go.Figure, name: str, alt: str, on_click: Handler | None = None) -> None:
    """`on_click` receives the clicked point before the rerun."""
    options: dict[str, Any] = {"key": name}
    if on_click:

        def handle_selection(state: Any) -> None:
            if points := state["selection"]["points"]:
                on_click(points[0])

        # The binding also resets the selection, which would dim all the other markers.
        options = bind_event(name, handle_selection, "on_select") | {"selection_mode": "points"}
    st.plotly_chart(figure, config=_build_config(name), alt=alt, **options)


def show_lasso_chart(figure: go.Figure, name: str, alt: str) -> tuple[list[Floats], int | None]:
    """Return the vertices of each selected region, and the index of any clicked point."""
    figure.update_layout(dragmode="lasso", clickmode="event+select")
    # A selection is valid only for the coordinates on which it was made.
    key = f"{name}_{hash(tuple(trace.x.tobytes() for trace in figure.data))}"
    config = _build_config(name, "lasso2d", "select2d")
    state: Any = st.plotly_chart(figure, key=key, config=config, alt=alt, on_select="rerun")
    selection = state["selection"]
    polygons = [np.column_stack([lasso["x"], lasso["y"]]) for lasso in selection["lasso"]]
    for box in selection["box"]:
        polygons.append(np.column_stack([np.repeat(box["x"], 2), np.take(box["y"], [0, 1, 1, 0])]))
    return polygons, next((int(point["customdata"]) for point in selection["points"]), None)


def _build_config(name: str, *tools: str) -> dict[str, Any]:
    image = {"filename": name, "scale": 2, "format": st.session_state.get(IMAGE_FORMAT_KEY, "png")}
    # Listed explicitly, because client.disableDataExport also removes the toImage button.
    buttons = [["toImage"], [*tools, "zoom2d", "pan2d"], ["zoomIn2d", "zoomOut2d", "resetScale2d"]]
    return {"displaylogo": False, "toImageButtonOptions": image, "modeBarButtons": buttons}


def show_table(table: pd.DataFrame, alt: str, height: int | None = None, digits: int = 12) -> None:
    shown = table.iloc[: limits.SHOWN_ROWS, : limits.SHOWN_COLUMNS]
    for name, cells in shown.select_dtypes("str").items():
        is_long = cells.str.len() > _MAX_CELL_LENGTH
        shown[name] = cells.mask(is_long, cells.str[:_MAX_CELL_LENGTH] + "…")
    # The default of four decimals would hide the difference between nearby coordinates.
    number_column = st.column_config.NumberColumn(format=f"%.{digits}g")
    config = dict.fromkeys(shown.select_dtypes("float"), number_column)
    size: int | Literal["auto"] = height if height and len(shown) > 10 else "auto"
    if is_mobile_browser():
        # On a touch screen the table's toolbar is always visible, and covers the element above.
        st.space("xsmall")
    st.dataframe(shown, hide_index=True, column_config=config, height=size, placeholder="", alt=alt)
    if shown.shape != table.shape:
        rows, columns = format_count(len(table), "row"), format_count(table.shape[1], "column")
        st.caption(f"Showing {len(shown):,} of {rows} and {shown.shape[1]:,} of {columns}.")
