"""The command line: `groupfinder` starts the dashboard; `run` clusters and `place` predicts."""

import argparse
import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from clustering.cli.options import build_parser
from clustering.core import Dataset, GroupfinderError, Reading
from clustering.core.settings import OPTIONS
from clustering.exports import formats
from clustering.exports.json_output import serialise_analysis, serialise_placement
from clustering.exports.newick import require_tree
from clustering.exports.text import format_placement, format_summary, format_tree
from clustering.pipeline import analyse, place
from clustering.runtime.paths import DASHBOARD
from clustering.sources.loading import load

# Row names come from untrusted feeds, and a terminal would interpret these characters.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = build_parser().parse_args(arguments)
        if options.command == "run":
            _print_output(_run_analysis(options))
        elif options.command == "place":
            _print_output(_run_prediction(options))
        else:
            _start_dashboard(options.port)
    except GroupfinderError as error:
        print(_CONTROL_CHARACTERS.sub(" ", f"groupfinder: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # The reader, such as `head`, has closed the pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _start_dashboard(port: int | None) -> NoReturn:
    command = [sys.executable, "-m", "streamlit", "run", str(DASHBOARD / "app.py")]
    command += ["--server.address=127.0.0.1", *([f"--server.port={port}"] if port else [])]
    os.execv(sys.executable, command)


def _run_analysis(options: argparse.Namespace) -> str:
    _check_output_path(options.output, options.inputs)
    if options.table != "rows" and not options.output:
        raise GroupfinderError("bad-option", "--table says what to write.", "Add -o FILE.")
    if options.extras and not options.json:
        raise GroupfinderError("bad-option", "--with adds to the JSON output.", "Add --json.")
    settings = {name: getattr(options, name) for name in OPTIONS}
    settings["roles"] = options.roles and dict(options.roles)
    result = analyse(_load_inputs(options), **settings)
    if options.json:
        text = json.dumps(serialise_analysis(result, options.extras), allow_nan=False)
    else:
        text = format_tree(result, require_tree(result)) if options.tree else format_summary(result)
    if options.output:
        formats.save(result, options.output, options.table)
    return text


def _run_prediction(options: argparse.Namespace) -> str:
    _check_output_path(options.output, [options.saved, *options.inputs])
    source = load(options.saved)
    if source.saved_result is None:
        remedy = "Make one with: groupfinder run INPUT -o FILE.groups"
        raise GroupfinderError("not-saved", f"“{options.saved}” is not a saved analysis.", remedy)
    result = place(analyse(source), _load_inputs(options))
    if options.output:
        formats.save(result, options.output)
    return json.dumps(serialise_placement(result)) if options.json else format_placement(result)


def _load_inputs(options: argparse.Namespace) -> Dataset:
    read_options = {field.name: getattr(options, field.name) for field in fields(Reading)}
    return load(options.inputs, Reading(**read_options))


def _print_output(text: str) -> None:
    text, encoding = _CONTROL_CHARACTERS.sub(" ", text), sys.stdout.encoding
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def _check_output_path(output: Path | None, inputs: list[str]) -> None:
    if output is None:
        return
    formats.get_format(output.suffix)
    # Unlike Path.exists, os.path.exists does not raise for a URL that exceeds the name limit.
    if output.exists() and any(map(output.samefile, filter(os.path.exists, inputs))):
        problem = f"Writing “{output}” would overwrite the input."
        raise GroupfinderError("output-is-input", problem, "Name another file.")
