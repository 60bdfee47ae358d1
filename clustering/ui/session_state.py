"""A session's workspaces, which persist across pages and are synchronised with the URL."""

from urllib.parse import urlencode

import streamlit as st

from clustering.core import Dataset, GroupfinderError, Settings
from clustering.sources.samples import load_map_example, load_sample
from clustering.ui import query_parameters as queries
from clustering.ui.messages import show_fetch_progress
from clustering.ui.server.streamlit_adapter import get_session_id
from clustering.ui.workspace import PendingInput, Workspace

_INITIAL_QUERY = "initial_query"
_WRITTEN_URL = "written_url"
_LAST_VIEW = "last_view"


def get_workspace() -> Workspace:
    """Return the main workspace. A session's first call creates it from the URL's query."""
    workspaces = _get_workspaces()
    if "main" not in workspaces:
        query = st.session_state.setdefault(_INITIAL_QUERY, queries.read_query())
        try:
            with show_fetch_progress() as report_progress:
                source = queries.load_linked_source(query, report_progress)
            workspaces["main"] = _create_workspace("main", source, "")
        except GroupfinderError as error:
            source = load_sample(queries.DEFAULT_SAMPLE)
            workspaces["main"] = Workspace("main", source, get_session_id())
            workspaces["main"].notices.append(queries.report_link_error(error))
    return workspaces["main"]


def get_example_workspace() -> Workspace:
    """Return the workspace that the map shows if the main one has no coordinates."""
    if "example" not in (workspaces := _get_workspaces()):
        source = load_map_example()
        workspaces["example"] = _create_workspace("example", source, queries.EXAMPLE_PREFIX)
    return workspaces["example"]


def update_url() -> None:
    query = get_workspace().build_query() or {}
    if example := _get_workspaces().get("example"):
        query |= queries.build_settings_query(example.analysis, queries.EXAMPLE_PREFIX)
    st.session_state[_WRITTEN_URL] = st.context.url, queries.write_query(query)


def apply_url_changes(workspace: Workspace) -> None:
    """Queue the URL's settings if the browser's Back button has changed them within a page."""
    url, written = st.session_state.get(_WRITTEN_URL, (None, None))
    if url is None or url != st.context.url or workspace.has_changes or not workspace.build_query():
        return
    current = queries.read_query()
    prefix = queries.EXAMPLE_PREFIX if workspace.name == "example" else ""
    before, after = (queries.parse_settings(query, prefix)[0] for query in (written, current))
    if before != after and queries.get_source_key(written) == queries.get_source_key(current):
        workspace.queue_changes(**vars(after))


def save_last_view() -> None:
    st.session_state[_LAST_VIEW] = st.context.url, st.query_params.get(queries.VIEW_KEY)


def build_share_link() -> str | None:
    """Link to the last result page that the user viewed. None if no URL can identify the data."""
    workspace = get_workspace()
    if (query := workspace.build_query()) is None:
        return None
    home_url = (st.context.url or "").removesuffix("share")
    url, view = st.session_state.get(_LAST_VIEW, (home_url, None))
    current = queries.read_query()
    current.pop(queries.VIEW_KEY, None)
    query = (current or query) | queries.build_colours_query(workspace.analysis)
    if view:
        query[queries.VIEW_KEY] = [view]
    return f"{url}?{urlencode(query, doseq=True)}"


def _get_workspaces() -> dict[str, Workspace]:
    return st.session_state.setdefault("workspaces", {})


def _create_workspace(name: str, source: Dataset, prefix: str) -> Workspace:
    """Apply the settings whose keys in the session's initial query start with `prefix`."""
    workspace = Workspace(name, source, get_session_id())
    workspace.analysis.validate_input()
    query = st.session_state.get(_INITIAL_QUERY, {})
    user_settings, workspace.notices = queries.parse_settings(query, prefix)
    if user_settings != Settings():
        workspace.accept_input(PendingInput(source, user_settings))
    if workspace.error:
        workspace.notices.append(queries.report_link_error(workspace.error))
        workspace.dismiss_error()
    elif not prefix:
        workspace.analysis = queries.apply_linked_colours(workspace.analysis, query)
    return workspace
