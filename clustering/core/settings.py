"""Every option, declared once. Its flag, link key, saved key, control and cache keys follow."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any

from clustering.core import option_types as types
from clustering.core.formatting import format_number
from clustering.core.option_types import OptionType, Role


class Stage(Enum):
    """The first stage that reads an option. Its cache key, and all later ones, include it."""

    RESHAPE = auto()
    SCHEMA = auto()
    METRIC = auto()
    ENCODING = auto()
    SCALING = auto()
    MODEL = auto()
    PROJECTION = auto()


@dataclass(frozen=True)
class Choice:
    label: str
    help: str


@dataclass(frozen=True)
class OptionSpec:
    stage: Stage
    label: str
    value_type: OptionType = types.TEXT
    help: str = ""
    # None if the default depends on the data.
    default: Any = None
    # The flag, if it is not the option's name. A boolean's flag negates its default.
    flag: str = ""
    metavar: str | None = None
    # Whether its control is outside "More settings".
    is_primary: bool = False
    # For an algorithm's option: its phrase in the method summary, if not "name value".
    describe_value: Callable[[Any], str] | None = None


def _declare_option(*arguments: Any, **keywords: Any) -> Any:
    return field(default=None, metadata={"spec": OptionSpec(*arguments, **keywords)})


@dataclass(frozen=True)
class Settings:
    """None selects the default. The field names are keys of links, saved files and JSON."""

    algorithm: str | None = _declare_option(Stage.MODEL, "Algorithm")
    distance: str | None = _declare_option(Stage.METRIC, "Distance")
    linkage: str | None = _declare_option(
        Stage.MODEL,
        "How groups join (linkage)",
        default="ward",
        is_primary=True,
        describe_value=lambda linkage: f"{linkage.capitalize()} linkage",
    )
    k: int | None = _declare_option(
        Stage.MODEL, "Number of groups", types.create_integer_type(1), flag="-k", metavar="N|auto"
    )
    height: float | None = _declare_option(
        Stage.MODEL,
        "Cut at distance",
        types.DISTANCE,
        "Replaces -k.",
        describe_value=lambda height: f"cut at {format_number(height)}",
    )
    min_size: int | None = _declare_option(
        Stage.MODEL,
        "Fewest rows in a group",
        types.create_integer_type(2),
        is_primary=True,
        describe_value="at least {} rows in a group".format,
    )
    scale: str | None = _declare_option(Stage.SCALING, "Scaling")
    seed: int | None = _declare_option(
        Stage.MODEL,
        "Seed",
        types.create_integer_type(0),
        "The same seed always gives the same result.",
        default=0,
    )
    start: str | None = _declare_option(
        Stage.MODEL, "Start", default="k-means++", describe_value="{} start".format
    )
    escape: bool | None = _declare_option(
        Stage.MODEL,
        "Escape local minima",
        types.BOOLEAN,
        "Moves centres from where they help least. Turn it off for plain k-means.",
        default=True,
        flag="--plain",
        describe_value=lambda on: "with escapes from local minima" if on else "without escapes",
    )
    mds: str | None = _declare_option(Stage.PROJECTION, "Method", default="metric")
    columns: tuple[str, ...] | None = _declare_option(
        Stage.SCHEMA, "Group by these columns only", types.NAMES, metavar="A,B"
    )
    roles: Mapping[str, Role] | None = _declare_option(
        Stage.SCHEMA,
        f"One of: {', '.join(Role)}",
        types.ROLES,
        flag="--role",
        metavar="COLUMN=ROLE",
    )
    gaps: str | None = _declare_option(Stage.ENCODING, "Gaps")
    transpose: bool | None = _declare_option(
        Stage.RESHAPE,
        "Swap rows and columns",
        types.BOOLEAN,
        "Groups the columns instead: words instead of blogs, say.",
    )
    pivot: tuple[str, ...] | None = _declare_option(
        Stage.RESHAPE, "Pivot a long table", types.NAMES, metavar="ROW,ITEM[,VALUE]"
    )
    text: str | None = _declare_option(
        Stage.RESHAPE, "Group the rows by", help="A text column.", metavar="COLUMN"
    )
    by: str | None = _declare_option(Stage.RESHAPE, "Group")
    words: str | None = _declare_option(Stage.RESHAPE, "By")
    word_share: tuple[float, float] | None = _declare_option(
        Stage.RESHAPE,
        "Keep words used by this share of them",
        types.FRACTION_RANGE,
        "Rare words link no feeds, and common words link them all.",
        metavar="LOW,HIGH",
    )


OPTIONS: dict[str, OptionSpec] = {item.name: item.metadata["spec"] for item in fields(Settings)}
STAGE_OPTIONS = {
    stage: [name for name, option in OPTIONS.items() if option.stage is stage] for stage in Stage
}


def get_flag(name: str) -> str:
    """For a field of Settings or Reading."""
    return (name in OPTIONS and OPTIONS[name].flag) or f"--{name.replace('_', '-')}"


def get_given_values(record: object) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value is not None}


def merge_settings(*layers: Settings) -> Settings:
    """Combine settings, and their roles column by column. A later layer takes precedence."""
    values: dict[str, Any] = {}
    roles: dict[str, Role] = {}
    for layer in layers:
        values |= get_given_values(layer)
        roles |= layer.roles or {}
    values["roles"] = roles or None
    return Settings(**values)


def select_options(settings: Settings, names: Iterable[str], **resolved: Any) -> Settings:
    """Keep only the options in `names`, with their defaults where unset, and add `resolved`."""
    values = {name: getattr(settings, name) for name in names}
    defaults = {name: OPTIONS[name].default for name, value in values.items() if value is None}
    return Settings(**values | defaults | resolved)
