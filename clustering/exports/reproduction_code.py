"""The shell command and the Python code that reproduce a result."""

import csv
import io
import shlex
from collections.abc import Sequence
from typing import Any

from clustering.core import Reading
from clustering.core.settings import OPTIONS, get_flag, get_given_values
from clustering.pipeline import Analysis

# The input for data that has no path or URL, or that may have changed since it was loaded.
_SAVED_FILE_NAME = "analysis.groups"


def build_command(analysis: Analysis) -> str:
    inputs, read_options, settings = _collect_arguments(analysis)
    # A path that begins with a dash would be parsed as a flag.
    arguments = [f"./{path}" if path.startswith("-") else path for path in inputs]
    for name, value in (read_options | settings).items():
        flag = get_flag(name)
        if name == "roles":
            arguments += [f"{flag}={column}={role}" for column, role in value.items()]
        elif isinstance(value, bool):
            arguments += [flag] if value != bool(OPTIONS[name].default) else []
        else:
            text = _join_csv(value) if isinstance(value, tuple) else str(value).replace("\t", "tab")
            arguments += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return shlex.join(["groupfinder", "run", *arguments])


def build_python_code(analysis: Analysis) -> str:
    inputs, read_options, settings = _collect_arguments(analysis)
    source = repr(inputs[0] if len(inputs) == 1 else list(inputs))
    if read_options:
        source += f", clustering.Reading({_format_keywords(read_options)})"
    keywords = f", {_format_keywords(settings)}" if settings else ""
    lines = [f"data = clustering.load({source})", f"result = clustering.analyse(data{keywords})"]
    return "\n".join(["import clustering", "", *lines])


def needs_saved_file(analysis: Analysis) -> bool:
    return not analysis.source.origin


def _collect_arguments(analysis: Analysis) -> tuple[Sequence[str], dict[str, Any], dict[str, Any]]:
    """Return the inputs, the read options and the settings."""
    if needs_saved_file(analysis):
        return [_SAVED_FILE_NAME], {}, {}
    source, settings = analysis.source, get_given_values(analysis.settings)
    if "height" in settings:
        settings.pop("k", None)
    if "roles" in settings:
        settings["roles"] = {name: str(role) for name, role in settings["roles"].items()}
    return source.origin, get_given_values(source.requested_reading or Reading()), settings


def _format_keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _join_csv(values: tuple[Any, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(values)
    return line.getvalue()
