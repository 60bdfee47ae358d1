"""The panel that geocodes a table's addresses and lets the user correct the matches."""

from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pandas as pd
import streamlit as st

from clustering.core import Dataset, GroupfinderError
from clustering.core.formatting import format_count
from clustering.exports.tables import read_raw_table
from clustering.preprocessing import addresses
from clustering.preprocessing.coordinate_encoder import are_valid_coordinates
from clustering.preprocessing.position_parser import parse_position
from clustering.preprocessing.row_names import convert_to_text
from clustering.runtime import limits
from clustering.sources.geocoding import Geocoder, GeocodingJob
from clustering.ui import downloads, navigation
from clustering.ui.messages import escape_markdown, show_error
from clustering.ui.server import job_queue
from clustering.ui.widgets import bind_event, bind_value
from clustering.ui.workspace import PendingInput, Workspace

_JOB = "geocoding_job"
_ERROR = "geocoding_error"


def discard_stale_job(source: Dataset) -> None:
    """A job references its table, which must be released when the user loads another."""
    if _JOB in st.session_state and st.session_state[_JOB].source.digest != source.digest:
        del st.session_state[_JOB]


def show_geocoding_panel(workspace: Workspace, source: Dataset) -> None:
    if not (text_columns := addresses.list_text_columns(source.table)):
        return
    with st.expander(
        "Put addresses on the map",
        expanded=addresses.is_address_table(source),
        icon=":material/location_on:",
        key=f"addresses_{source.digest}",
        on_change="rerun",
    ) as panel:
        if not panel.open:
            return
        try:
            geocoder = Geocoder()
        except GroupfinderError as error:
            show_error(error)
            return
        job = _select_columns(source, text_columns)
        if last_error := st.session_state.pop(_ERROR, None):
            show_error(last_error)
        _show_actions(workspace, job, geocoder)
        if job.results:
            _show_matches(job)


def _select_columns(source: Dataset, text_columns: list[str]) -> GeocodingJob:
    inferred, _ = addresses.infer_address_columns(source.table)
    if _JOB not in st.session_state:
        st.session_state[_JOB] = GeocodingJob(source, inferred)
    job: GeocodingJob = st.session_state[_JOB]

    def set_columns(columns: list[str]) -> None:
        new_job = st.session_state[_JOB] = GeocodingJob(source, columns)
        new_job.results = job.results

    options = list(dict.fromkeys([*inferred, *text_columns]))
    binding = bind_value(f"address_columns_{source.digest}", job.columns, set_columns)
    st.multiselect("Columns that make up the address", options, **binding)
    return job


def _show_matches(job: GeocodingJob) -> None:
    table, first_column = job.build_match_table(), job.source.table.iloc[:, 0]
    is_missing = table["Latitude"].isna()
    status = np.where(job.addresses.isin(job.results), "No match", "Not looked up yet")
    status = np.where(job.addresses == "", "No address", status)
    table["Matched address"] = table["Matched address"].mask(is_missing, status)
    names = table.index + 1 if first_column.name in job.columns else convert_to_text(first_column)
    table.insert(0, "Address", job.addresses)
    table.insert(0, "Row", names)
    is_shown = job.addresses.isin([*job.list_eligible_addresses(), ""])
    table = pd.concat([table[is_shown & is_missing], table[is_shown & ~is_missing]])
    table = table[: limits.SHOWN_ROWS]

    def apply_edits(state: Any) -> None:
        for index, edit in state["edited_rows"].items():
            _correct_address(job, table.index[index], edit.get("Address") or "")

    st.markdown(
        f"**{(~is_missing).sum():,} of {format_count(len(is_missing), 'row')} placed.** Check what "
        "each matched. To correct one, double-click its address and type another spelling, or its "
        "latitude and longitude, as in 45.52, -122.68."
    )
    number_column = st.column_config.NumberColumn(format="%.6f")
    st.data_editor(
        table,
        hide_index=True,
        disabled=[name for name in table if name != "Address"],
        column_config={"Latitude": number_column, "Longitude": number_column},
        height=280 if len(table) > 7 else "auto",
        placeholder="",
        alt="What each address matched, with the misses first",
        **bind_event("address_matches", apply_edits),
    )


def _correct_address(job: GeocodingJob, row: int, text: str) -> None:
    position = parse_position(text)
    # Digits alone, such as "114 55", are a postcode and not coordinates.
    if np.isnan(position).any() or text.replace(" ", "").isdigit():
        job.correct_address(row, text)
    elif are_valid_coordinates(np.array(position)):
        job.correct_address(row, text, position)
    else:
        problem = f"There is no place at {text}."
        remedy = "Type the latitude first, from -90 to 90, and then the longitude."
        st.session_state[_ERROR] = GroupfinderError("impossible-coordinates", problem, remedy)


def _show_actions(workspace: Workspace, job: GeocodingJob, geocoder: Geocoder) -> None:
    pending = job.list_pending_addresses()
    with st.container(horizontal=True):
        noun = "address" if len(pending) == 1 else "addresses"
        label = escape_markdown(f"Send {len(pending):,} {noun} to {geocoder.host}")
        icon = ":material/travel_explore:"
        is_submitted = bool(pending) and st.button(label, type="primary", icon=icon)
        if job.results:
            dataset = job.build_dataset(geocoder.attribution)
            style: Literal["primary", "secondary"] = "secondary" if pending else "primary"
            if dataset.table.iloc[:, -1].count() >= 2 and st.button("Use these places", type=style):
                workspace.accept_input(PendingInput(dataset))
                navigation.switch_page("data" if workspace.error else "map")
            label = "Table with coordinates (CSV)"
            file_name = f"{PurePath(dataset.title).stem} with coordinates.csv"
            downloads.show_table_button(label, dataset, lambda: read_raw_table(dataset), file_name)
    st.caption(escape_markdown(_describe_usage(job, pending, geocoder)))
    if is_submitted:
        _run_job(job, geocoder)


def _describe_usage(job: GeocodingJob, pending: list[str], geocoder: Geocoder) -> str:
    limit, lines = limits.GEOCODE_ADDRESSES, []
    if pending:
        lines.append(f"Only the addresses are sent, such as “{pending[0][:100]}”.")
        lines.append(f"Each takes a second, and at most {limit:,} different ones are looked up.")
    if excess := len(job.list_distinct_addresses()) - len(job.list_eligible_addresses()):
        lines.append(f"The {excess:,} after the first {limit:,} will have no coordinates.")
    return " ".join([*lines, f"Coordinates from {geocoder.attribution}."])


def _run_job(job: GeocodingJob, geocoder: Geocoder) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(0.0)
        # Any click triggers a rerun, which interrupts the job at its next progress report.
        st.button("Stop looking")

    def report_progress(done: int, total: int) -> None:
        bar.progress(done / total, f"Looked up {done} of {total}")

    job_queue.release_job_slot()
    try:
        job.geocode_pending(geocoder, report_progress)
    except GroupfinderError as error:
        st.session_state[_ERROR] = error
    st.rerun()
