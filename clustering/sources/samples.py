"""The sample datasets: bundled files, and textbook files that are downloaded on first use."""

import html
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from clustering.core import Dataset, GroupfinderError, Notice, Settings
from clustering.core.formatting import format_list, truncate_text
from clustering.runtime import limits
from clustering.runtime.paths import DATA
from clustering.sources.feeds import read_feeds
from clustering.sources.tables import read_table

SAMPLE_PREFIX = "sample:"

# The textbook files have no licence, so they are downloaded from public repositories, not bundled.
BOOK_HOST = "https://raw.githubusercontent.com"
_SEGARAN = (
    "arthur-e/Programming-Collective-Intelligence/569521d6b5b7a5b41950cca165920cc2732a4018/chapter3"
)
_HARRINGTON = "pbharrin/machinelearninginaction/6d71774805b945016a57df97c2f59d8cf2b4b1fd/Ch10"
# The remote directory and SHA-256 checksum of each file.
BOOK_FILES = {
    "blogdata.txt": (_SEGARAN, "59ef214532bbfa6407709eaecd26a96d4700f1071b169fa63ab060abdf733104"),
    "zebo.txt": (_SEGARAN, "4c46de190cc9aa5dea1fda7f9ee5810e250d35a7c2d2392a8bd735f6dfcfb15d"),
    "places.txt": (_HARRINGTON, "5df08ed64daba6e5d1b313642223a5f1069eab39e3014373b9911252ca8d8b31"),
    "testSet.txt": (
        _HARRINGTON,
        "0db39bd0f2aed611ce2102012f711984817afb9f520df56576613797ef0cfe63",
    ),
    "testSet2.txt": (
        _HARRINGTON,
        "4297bfbccc0b1fac5899f6ab5417e4e13970c874bfb102530a343e4520435a19",
    ),
}

# The time and reason of the last failed download, by file name.
_failures: dict[str, tuple[float, str]] = {}


@dataclass(frozen=True)
class Sample:
    label: str
    description: str
    defaults: Settings
    read_data: Callable[[], Dataset]


def load_sample(key: str) -> Dataset:
    if key not in SAMPLES:
        problem = f'There is no sample called "{truncate_text(key)}".'
        remedy = f"The samples are {format_list(list(SAMPLES), max_items=len(SAMPLES))}."
        raise GroupfinderError("unknown-sample", problem, remedy)
    sample = SAMPLES[key]
    parsed = sample.read_data()
    # The parser's notices and options are dropped: the user did not supply the file.
    dataset = Dataset(sample.label, parsed.table, (), sample.description, sample.defaults)
    return replace(dataset, feeds=parsed.feeds, origin=(SAMPLE_PREFIX + key,), is_public=True)


def load_map_example() -> Dataset:
    """Load the Portland clubs, or the synthetic venues if the download fails."""
    try:
        return load_sample("clubs")
    except GroupfinderError:
        text = "The Portland clubs could not be downloaded, so these are made-up venues."
        return replace(load_sample("venues"), notices=(Notice("clubs-unavailable", text),))


def _read_countries() -> Dataset:
    from plotly.data import gapminder

    records = gapminder()
    years = {year: records[records["year"] == year].set_index("country") for year in (1952, 2007)}
    table = pd.DataFrame({"Continent": years[2007]["continent"]})
    for year, rows in years.items():
        table[f"Life expectancy {year}"] = rows["lifeExp"].round(1)
    for year, rows in years.items():
        table[f"Income per person {year}"] = rows["gdpPercap"].round()
    return Dataset("Countries", table.reset_index(names="Country"))


def _read_clubs() -> Dataset:
    clubs = _read_book_file("places.txt", "Name", "Street", "City", "Latitude", "Longitude")
    return replace(clubs, table=clubs.table.assign(Name=clubs.table["Name"].map(html.unescape)))


def _read_bundled_feeds() -> Dataset:
    paths = sorted((DATA / "feeds").iterdir())
    return read_feeds(files=[(path.name, path.read_bytes()) for path in paths])


def _read_bundled_file(name: str) -> Dataset:
    return read_table((DATA / name).read_bytes(), name)


def _read_book_file(name: str, *headers: str) -> Dataset:
    """Pass `headers` for a file without a header row."""
    header_row = ("\t".join(headers) + "\n").encode() if headers else b""
    return read_table(header_row + _locate_book_file(name).read_bytes(), name)


def _locate_book_file(name: str) -> Path:
    data_directory = os.environ.get("GROUPFINDER_DATA")
    if data_directory and (local_path := Path(data_directory, "book", name)).is_file():
        return local_path
    failure_time, reason = _failures.get(name, (float("-inf"), ""))
    if time.monotonic() - failure_time >= limits.SAMPLE_RETRY_SECONDS:
        try:
            return _download_book_file(name)
        except GroupfinderError as error:
            reason = error.problem
        except ValueError:
            reason = "The file that came was not the expected one."
        except OSError:
            reason = "It could not be saved on this computer."
        _failures[name] = (time.monotonic(), reason)
    problem = f"This sample could not be downloaded. {reason}"
    remedy = "Pick another sample, or try again in a few minutes."
    raise GroupfinderError("sample-unavailable", problem, remedy)


def _download_book_file(name: str) -> Path:
    import pooch

    from clustering.sources import http_client

    def save_url(url: str, output_path: str, _pooch: object) -> None:
        Path(output_path).write_bytes(http_client.fetch_url(url, limits.SAMPLE_SECONDS).content)

    # By default, pooch logs each download to stderr.
    pooch.get_logger().setLevel("WARNING")
    remote_directory, checksum = BOOK_FILES[name]
    url, cache_directory = f"{BOOK_HOST}/{remote_directory}/{name}", pooch.os_cache("groupfinder")
    return Path(pooch.retrieve(url, checksum, name, cache_directory, downloader=save_url))


_FROM_SEGARAN = "from Toby Segaran's book Programming Collective Intelligence"
_FROM_HARRINGTON = "from Peter Harrington's book Machine Learning in Action"
_MAP_DEFAULTS = Settings(algorithm="bisecting", distance="great-circle", k=5)

SAMPLES: dict[str, Sample] = {
    "countries": Sample(
        "Countries",
        "Life expectancy and income per person in 142 countries in 1952 and 2007, from Gapminder.",
        Settings(scale="log", k=3),
        _read_countries,
    ),
    "shoppers": Sample(
        "Shoppers (made up)",
        "Made up: the habits of 120 customers of a shop, with categories and a few gaps.",
        Settings(k=4),
        lambda: _read_bundled_file("shoppers.csv"),
    ),
    "feeds": Sample(
        "Blog feeds (made up)",
        "Made up: twelve blogs about astronomy, cooking, football and gardening.",
        Settings(k=4),
        _read_bundled_feeds,
    ),
    "venues": Sample(
        "Portland venues (made up)",
        "Made up: 70 venues in and around Portland, Oregon.",
        _MAP_DEFAULTS,
        lambda: _read_bundled_file("venues.csv"),
    ),
    "clubs": Sample(
        "Portland clubs",
        f"The places of 69 night clubs around Portland, Oregon, {_FROM_HARRINGTON}.",
        _MAP_DEFAULTS,
        _read_clubs,
    ),
    "blogs": Sample(
        "Words in 99 blogs",
        f"How often each of 99 blogs used each of 706 words, {_FROM_SEGARAN}.",
        Settings(distance="pearson", k=5),
        lambda: _read_book_file("blogdata.txt"),
    ),
    "wishes": Sample(
        "Wish lists",
        f"Which of 500 people wished for each of 35 things, {_FROM_SEGARAN}.",
        Settings(distance="tanimoto"),
        lambda: _read_book_file("zebo.txt"),
    ),
    "points4": Sample(
        "Points in four groups",
        f"80 points for trying k-means, {_FROM_HARRINGTON}.",
        Settings(algorithm="kmeans", k=4, scale="none"),
        lambda: _read_book_file("testSet.txt", "X", "Y"),
    ),
    "points3": Sample(
        "Points in three groups",
        f"60 points for trying bisecting k-means, {_FROM_HARRINGTON}.",
        Settings(algorithm="bisecting", k=3, scale="none"),
        lambda: _read_book_file("testSet2.txt", "X", "Y"),
    ),
}
