"""The argument parser. Clustering options are generated from their declarations."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from clustering.core import GroupfinderError, option_types
from clustering.core.settings import OPTIONS, Stage, get_flag
from clustering.exports.formats import FORMATS
from clustering.exports.json_output import EXTRAS
from clustering.exports.tables import TABLES
from clustering.selection.validation import CHOICES
from clustering.sources.samples import SAMPLES


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GroupfinderError("bad-option", f"{message}.", f"See {self.prog} --help.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="groupfinder", description="With no command, opens the dashboard.")
    parser.add_argument("--port", type=int, help="the dashboard's port")
    commands = parser.add_subparsers(dest="command")
    description = "Whatever is not given is chosen from the data."
    run = commands.add_parser("run", help="find the groups and print them", description=description)
    inputs = f"a table, a saved analysis, feed URLs or files, or sample:NAME ({', '.join(SAMPLES)})"
    run.add_argument("inputs", nargs="+", metavar="INPUT", help=inputs)
    clustering, reshaping = map(run.add_argument_group, ("grouping", "rows and columns"))
    for name, option in OPTIONS.items():
        section = reshaping if option.stage in (Stage.RESHAPE, Stage.SCHEMA) else clustering
        section.add_argument(get_flag(name), dest=name, **_describe_argument(name))
    _add_reading_arguments(run)
    add = run.add_argument_group("output").add_argument
    add("-o", dest="output", type=Path, metavar="FILE", help=" ".join(FORMATS))
    add("--table", choices=list(TABLES), default="rows", help="which table -o writes")
    add("--json", action="store_true", help="print one JSON object")
    add("--with", dest="extras", type=_parse_extras, default=(), metavar=",".join(EXTRAS))
    add("--tree", action="store_true", help="print the tree as indented text")

    place = commands.add_parser("place", help="put new rows into the groups of a saved analysis")
    place.add_argument("saved", metavar="SAVED", help="a .groups file")
    place.add_argument("inputs", nargs="+", metavar="INPUT", help="a table, or feeds")
    place.add_argument("-o", dest="output", type=Path, metavar="FILE", help=".xlsx .csv .tsv")
    place.add_argument("--json", action="store_true", help="print one JSON object")
    _add_reading_arguments(place)
    return parser


def _describe_argument(name: str) -> dict[str, Any]:
    option = OPTIONS[name]
    help_text = f"{option.label}: {option.help}" if option.help else option.label
    if option.value_type is option_types.BOOLEAN:
        help_text = f"Turns off '{option.label}'" if option.default else help_text
        return {"action": "store_const", "const": not option.default, "help": help_text}
    if name in CHOICES:
        return {"choices": list(CHOICES[name])}
    action = "append" if option.value_type is option_types.ROLES else "store"
    parse = option.value_type.parse_argument
    return {"type": parse, "action": action, "metavar": option.metavar, "help": help_text}


def _add_reading_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading a table").add_argument
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME")
    add("--separator", type=lambda x: "\t" if x in ("tab", r"\t") else x, metavar="MARK|tab")
    add("--decimal", choices=[".", ","], metavar=".|,")
    add("--skip-rows", type=int, metavar="N")
    add("--header-rows", type=int, metavar="N")


def _parse_extras(text: str) -> list[str]:
    if unknown := [name for name in option_types.parse_names(text) if name not in EXTRAS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not among {', '.join(EXTRAS)}")
    return option_types.parse_names(text)
