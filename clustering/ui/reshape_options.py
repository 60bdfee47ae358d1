"""Controls that define a row: transposing, pivoting and the representation of text."""

from typing import Any

import pandas as pd
import streamlit as st

from clustering.core import Dataset, Role
from clustering.core.settings import OPTIONS
from clustering.preprocessing.reshape import suggest_pivot
from clustering.preprocessing.role_inference import compute_median_word_count, list_numeric_columns
from clustering.preprocessing.text.word_counts import DEFAULT_FREQUENCY_RANGE
from clustering.runtime import limits
from clustering.selection.validation import CHOICES
from clustering.ui.messages import escape_markdown
from clustering.ui.widgets import bind_value
from clustering.ui.workspace import PendingInput, Workspace

# Reset after reshaping, since their values were chosen for the previous rows.
_RESET_OPTIONS = dict.fromkeys(("algorithm", "distance", "scale", "k", "height", "min_size"))
_MIN_MEDIAN_WORD_COUNT = 3


def show_reshape_options(workspace: Workspace, pending: PendingInput, source: Dataset) -> None:
    settings = pending.create_analysis().prepared.reshape_settings
    text = settings.text or (None if workspace.rejected else workspace.analysis.settings.text)

    def set_transpose(is_on: bool) -> None:
        _queue_reshape(workspace, pending, transpose=is_on or None, text=text)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if source.feeds:
            _show_choice(workspace, pending, "by", settings.by)
        elif not settings.pivot:
            _show_text_column(workspace, pending, source.table, text)
        if source.feeds or text:
            text_input = pending.replace_settings(text=text, transpose=None, word_share=None)
            _show_choice(workspace, text_input, "words", settings.words or "topics")
        if settings.words == "counts":
            _show_frequency_range(workspace, pending)
        binding = bind_value("transpose", bool(settings.transpose), set_transpose)
        st.toggle(OPTIONS["transpose"].label, help=OPTIONS["transpose"].help, **binding)
        if not source.feeds and not text and len(source.table.columns) >= 2:
            _show_pivot(workspace, pending, source.table)


def _queue_reshape(workspace: Workspace, pending: PendingInput, **changes: Any) -> None:
    workspace.queue_input(pending.replace_settings(**changes, **_RESET_OPTIONS))


def _show_choice(workspace: Workspace, pending: PendingInput, name: str, value: str | None) -> None:
    label, labels = OPTIONS[name].label, {key: item.label for key, item in CHOICES[name].items()}
    tooltip = "  \n".join(f"**{item.label}.** {item.help}" for item in CHOICES[name].values())
    binding = bind_value(name, value, lambda new: _queue_reshape(workspace, pending, **{name: new}))
    st.segmented_control(
        label, list(labels), format_func=labels.__getitem__, required=True, help=tooltip, **binding
    )


def _show_text_column(
    workspace: Workspace, pending: PendingInput, table: pd.DataFrame, current: str | None
) -> None:
    labels = {
        name: f"What “{name}” says"
        for name in table.select_dtypes("str").columns[: limits.SHOWN_COLUMNS]
        if name == current or compute_median_word_count(table[name]) >= _MIN_MEDIAN_WORD_COUNT
    }

    def set_text_column(name: str) -> None:
        # Unless it is excluded, a dominant text column would be selected again automatically.
        roles = {current: Role.EXCLUDED} if current and not name and current in labels else None
        resets = dict.fromkeys(("words", "word_share", "transpose", "columns"))
        _queue_reshape(workspace, pending, text=name or None, roles=roles, **resets)

    if labels:
        label, labels = OPTIONS["text"].label, {"": "Their numbers and categories"} | labels
        binding = bind_value("text", current or "", set_text_column)
        st.selectbox(label, list(labels), format_func=labels.__getitem__, width=280, **binding)


def _show_frequency_range(workspace: Workspace, pending: PendingInput) -> None:
    def set_range(percentages: tuple[int, int]) -> None:
        low = min(percentages[0], 99)
        bounds = (low / 100, max(percentages[1], low + 1) / 100)
        workspace.queue_input(pending.replace_settings(word_share=bounds))

    option = OPTIONS["word_share"]
    low, high = pending.user_settings.word_share or DEFAULT_FREQUENCY_RANGE
    binding = bind_value("word_share", (round(100 * low), round(100 * high)), set_range)
    st.slider(option.label, 0, 100, (0, 100), format="%d%%", help=option.help, width=300, **binding)


def _show_pivot(workspace: Workspace, pending: PendingInput, table: pd.DataFrame) -> None:
    def set_pivot(names: tuple[str, ...] | None) -> None:
        # `roles` and `columns` name columns that the reshaped table does not have.
        _queue_reshape(workspace, pending, pivot=names, roles=None, columns=None)

    pivot = pending.user_settings.pivot or suggest_pivot(table)
    if pending.user_settings.pivot:
        st.button("Undo the pivot", on_click=set_pivot, args=[None])
    elif pivot:
        row, item = map(escape_markdown, pivot[:2])
        label = f"Make one row for each {row} and one column for each {item}"
        st.button(label, icon=":material/pivot_table_chart:", on_click=set_pivot, args=[pivot])
    with st.popover(OPTIONS["pivot"].label, type="tertiary"):
        st.caption("For lines such as customer, product and amount.")
        names, defaults = table.columns.tolist(), [*(pivot or table.columns[:2]), None]
        row = st.selectbox("One row for each", names, names.index(defaults[0]))
        item = st.selectbox("One column for each", names, names.index(defaults[1]))
        values = [None, *list_numeric_columns(table)]
        index = values.index(defaults[2]) if defaults[2] in values else 0
        none_label = "1 if the pair occurs, else 0"
        value = st.selectbox("In the cells", values, index, lambda name: name or none_label)
        st.button("Pivot", on_click=set_pivot, args=[(row, item, value) if value else (row, item)])
