"""The frame around every page: navigation, server setup and error handling."""

import streamlit as st

from clustering.core import GroupfinderError
from clustering.runtime.jit import disable_jit
from clustering.runtime.paths import DASHBOARD, DATA
from clustering.ui.components import VIEW_KEY_PREFIX, is_mobile_browser
from clustering.ui.messages import create_queue_reporter, show_error
from clustering.ui.server import job_queue, session_cleanup, streamlit_adapter, warmup
from clustering.ui.server.memory_budget import create_memory_error
from clustering.ui.session_state import get_workspace, save_last_view
from clustering.ui.workspace import Workspace

# Each page's title, icon and tooltip, by its file name, which is also its URL path.
_PAGES = {
    "data": ("Data", "upload_file", "Bring a table or feeds, or pick a sample."),
    "groups": ("Groups", "workspaces", "The groups that were found, and each row's group."),
    "profiles": ("Profiles", "bar_chart", "What sets each group apart."),
    "evidence": ("Evidence", "fact_check", "How many groups, and whether to believe them."),
    "dendrogram": ("Dendrogram", "account_tree", "The tree of which rows join which."),
    "sse": ("SSE", "trending_down", "How k-means improved, step by step."),
    "scatter": ("MDS scatter", "scatter_plot", "All rows in one picture, like ones together."),
    "map": ("Map", "map", "Places in their groups."),
    "share": ("Share", "ios_share", "A report, tables, a link, or new rows into these groups."),
}
# On a narrow screen the sidebar collapses to an arrow, and no Streamlit option can label it.
_SIDEBAR_BUTTON_STYLE = """<style>
[data-testid=stExpandSidebarButton] { width: auto; padding: 0 0.5rem; }
[data-testid=stExpandSidebarButton]::after { content: "Pages and settings"; white-space: nowrap; }
</style>"""
_IS_INSIDE_APP = "is_inside_app"


def create_page(name: str) -> st.Page:
    title, icon, tooltip = _PAGES[name]
    path, is_default = DASHBOARD / "pages" / f"{name}.py", name == "groups"
    return st.Page(path, title=title, icon=f":material/{icon}:", help=tooltip, default=is_default)


def switch_page(name: str, view: str | None = None) -> None:
    if view:
        st.session_state[VIEW_KEY_PREFIX + name] = view
    st.switch_page(create_page(name))


def run_app(is_first_run: bool) -> None:
    streamlit_adapter.install_server_hooks()
    # Before st.navigation, which would otherwise fetch an icon from another host.
    st.set_page_config(page_icon=str(DATA / "icon.svg"), layout="wide")
    page = st.navigation([create_page(name) for name in _PAGES], position="top")
    st.set_page_config(f"{page.title} · Groupfinder")
    st.logo(str(DATA / ("icon.svg" if is_mobile_browser() else "logo.svg")), size="large")
    st.html(_SIDEBAR_BUTTON_STYLE)
    st.session_state[_IS_INSIDE_APP] = True
    session_cleanup.monitor_session()
    streamlit_adapter.configure_garbage_collection()
    # The default sample is so small that interpreting the kernels is faster than compiling them.
    is_interpreted = is_first_run and page.title == "Groups" and not st.query_params
    try:
        with disable_jit(is_interpreted), job_queue.retain_job_slot(create_queue_reporter()):
            # Without a container, the progress bar would shift the elements on the next run,
            # and the browser would redraw them all and lose the keyboard focus.
            with st.container():
                get_workspace()
            page.run()
        if page.title not in ("Data", "Share"):
            save_last_view()
    except GroupfinderError as error:
        show_error(error)
    except MemoryError:
        show_error(create_memory_error())


def enter_page() -> Workspace:
    """Call first on every page: Streamlit skips app.py if a server's first request is for one."""
    if not st.session_state.pop(_IS_INSIDE_APP, False):
        with warmup.warm_up_server() as is_first_run:
            run_app(is_first_run)
        st.stop()
    return get_workspace()
