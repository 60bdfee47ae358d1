"""The editor of each column's role, and of the columns selected for clustering."""

from typing import Any

import pandas as pd
import streamlit as st

from clustering.core import Dataset, GroupfinderError, Role
from clustering.preprocessing.role_inference import infer_roles
from clustering.preprocessing.row_names import convert_to_text
from clustering.preprocessing.schema import ColumnSchema
from clustering.ui.messages import show_error
from clustering.ui.widgets import bind_event
from clustering.ui.workspace import PendingInput, Workspace

_MAX_LISTED_COLUMNS = 1_000
_HEADERS = ["Column", "Role", "Forms the groups", "Why", "First values"]


def show_role_editor(workspace: Workspace, pending: PendingInput, dataset: Dataset) -> None:
    with st.expander("What each column is for", key="roles_open", on_change="rerun") as panel:
        if not panel.open:
            return
        if workspace.error and pending.source is workspace.accepted.source:
            # Repeated here, since the message at the top of the page is out of view.
            show_error(workspace.error)
            st.button("Undo that change", on_click=workspace.dismiss_error)
        schema = _get_schema(pending, dataset)
        names, used, rows = list(schema.roles)[:_MAX_LISTED_COLUMNS], set(schema.used), []
        for name in names:
            column = schema.roles[name]
            first_values = ", ".join(convert_to_text(dataset.table[name][:4].dropna()))
            rows.append((name, str(column.role), name in used, column.reason, first_values))

        def apply_edits(state: Any) -> None:
            edited = pending
            for index, edit in state["edited_rows"].items():
                edited = _apply_edit(edited, schema, names[index], edit)
            workspace.queue_input(edited)

        role_column = st.column_config.SelectboxColumn(options=[*map(str, Role)], required=True)
        st.data_editor(
            pd.DataFrame(rows, columns=_HEADERS),
            hide_index=True,
            disabled=["Column", "Why", "First values"],
            column_config={"Role": role_column},
            alt="Each column's role, which can be changed",
            **bind_event("roles", apply_edits),
        )
        if any(column.reason == "a date" for column in schema.roles.values()):
            st.caption("A date that you tick counts as the days back from the latest one.")
        if len(names) < len(schema.roles):
            st.caption(f"The first {_MAX_LISTED_COLUMNS:,} columns are listed.")


def _get_schema(pending: PendingInput, dataset: Dataset) -> ColumnSchema:
    """Invalid roles are included, so that the user can correct them."""
    try:
        return pending.create_analysis().prepared.base_selection.schema
    except GroupfinderError:
        settings, table = pending.user_settings, dataset.table
        roles = {name: role for name, role in (settings.roles or {}).items() if name in table}
        return ColumnSchema(infer_roles(table, roles), settings.columns or ())


def _apply_edit(
    pending: PendingInput, schema: ColumnSchema, name: str, edit: dict[str, Any]
) -> PendingInput:
    roles, columns = dict(pending.user_settings.roles or {}), pending.user_settings.columns
    is_used = edit.get("Forms the groups")
    if "Role" in edit:
        role = Role(edit["Role"])
        # Only one column can have each of these roles.
        if role in (Role.NAME, Role.LATITUDE, Role.LONGITUDE):
            roles = {column: other for column, other in roles.items() if other is not role}
        roles[name] = role
        if columns is not None and role is not Role.CATEGORY:
            is_used = role not in (Role.NAME, Role.TEXT, Role.EXCLUDED)
    if is_used is not None:
        used = {*(columns or schema.used), name} - (set() if is_used else {name})
        columns = tuple(column for column in schema.roles if column in used)
    return pending.replace_settings(roles=roles or None, columns=columns, distance=None)
