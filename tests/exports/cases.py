"""Analyses whose names need escaping. Each writes its input to the working directory."""

from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from clustering import analyse, load
from clustering.runtime.paths import DATA

AWKWARD = [
    'O\'Neil "Q"',
    "back`tick",
    "back\\slash",
    "<b>bold</b>",
    "{{7*7}}",
    "{% oops",
    "![x](y)",
    "$x$",
    "=1+1",
    "a &amp; b",
    "www.example.org",
    ":smile: a -> b",
    '<a href="x">l</a>',
    "%{x} a_div",
    "</script>é;=2",
    "(a,b):c;",
]
ROW_INDICES = np.arange(len(AWKWARD))


def analyse_table():
    columns = {
        "Name": AWKWARD,
        "Postcode": [f"0{2100 + i}" for i in ROW_INDICES],
        "=Price": [f"${1000 + 900 * (i % 2) + i:,}.50" for i in ROW_INDICES],
        "Weight": [f"{-3 + 9 * (i % 2) + i / 100:.3f}" for i in ROW_INDICES],
        "Group": list("ab" * 8),
    }
    frame = pd.DataFrame(columns)
    frame.loc[3, ["=Price", "Weight"]] = "n/a"
    frame.to_csv("my table.csv", index=False)
    return analyse(load("my table.csv"), k=2, roles={"Postcode": "left out"})


def analyse_feeds():
    for path, title in zip(sorted((DATA / "feeds").glob("*.rss")), AWKWARD[::2], strict=True):
        before, _, after = path.read_text().partition("<title>")
        title = f"<title>{escape(escape(title))}</title>"
        Path(path.name).write_text(before + title + after.partition("</title>")[2])
    return analyse(load(sorted(path.name for path in Path().glob("*.rss"))), k=4)


def analyse_locations():
    columns = {
        "Name": AWKWARD,
        "Latitude": 45 + ROW_INDICES * 0.011,
        "Longitude": -122 + ROW_INDICES % 3 * 0.5,
    }
    pd.DataFrame(columns).to_csv("places.tsv", sep="\t", index=False)
    return analyse(load("places.tsv"), linkage="complete", height=30)


CASES = {"table": analyse_table, "feeds": analyse_feeds, "places": analyse_locations}
