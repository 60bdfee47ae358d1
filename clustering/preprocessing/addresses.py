"""Detection of the columns that form a postal address."""

import re

import pandas as pd

from clustering.core import Dataset
from clustering.preprocessing.role_inference import list_numeric_columns

# Allows for a house number, a postcode and one quantity.
_MAX_NUMERIC_COLUMNS = 3
_MAX_COLUMNS = 200
# The header pattern of each address component, in the order of a geocoding query.
_NUMBER, _STREET, _POSTCODE, _TOWN, _REGION, _COUNTRY = _COMPONENTS = [
    re.compile(rf"\b(?:{words})\b")
    for words in (
        "house ?(?:number|no|nr)|hausnummer|huisnummer",
        "add?resse?|addr|street|stra(?:ß|ss)e|anschrift|adres|rue|direcci[oó]n|indirizzo|endereço"
        "|адрес|地址|住所",
        "zip|zipcode|post(?:al)? ?code|code postal|c[oó]digo postal|plz|postleitzahl",
        "city|town|village|suburb|ort|stadt|ville|ciudad|città|cidade|plaats|город",
        "state|province|county|bundesland",
        "country|land|pays|pa[ií]s",
    )
]
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+")
_NOT_POSTAL = re.compile(r"\b(?:e?mail|ip|web|url|mac|id|mpg|population)\b")
# Matches "12 Elm Street" and "Ulmenweg 12".
_STREET_CELL = re.compile(
    r"\d+\w? .*\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|hwy|highway|dr|drive|ln|lane|way"
    r"|rue)\b|.*(?:str\.|stra(?:ß|ss)e|weg|platz|gasse|straat|laan|gatan) \d",
    re.IGNORECASE,
)
_TOWN_CELL = re.compile(r"(?:\d{4,5} )?[^\d@/:]{2,40}(?: \d{5})?")


def is_address_table(dataset: Dataset) -> bool:
    """Whether addresses are the table's main content, and not just a postcode among features."""
    if dataset.feeds or not infer_address_columns(dataset.table)[1]:
        return False
    return len(list_numeric_columns(dataset.table)) <= _MAX_NUMERIC_COLUMNS


def infer_address_columns(table: pd.DataFrame) -> tuple[list[str], bool]:
    """Return the address columns, and whether they include a street, a postcode or a town."""
    text_names, names = list_text_columns(table), table.columns[:_MAX_COLUMNS]
    headers = {name: _WORD_BOUNDARY.sub(" ", name).lower() for name in names}
    # A numeric column with the header "city" is a count or a rate.
    matches = {
        component: name
        for component in _COMPONENTS
        for name, header in reversed(headers.items())
        if component.search(header) and not _NOT_POSTAL.search(header)
        if name in text_names or component in (_NUMBER, _POSTCODE)
    }
    if _STREET not in matches:
        street = next((name for name in text_names if _has_format(table[name], _STREET_CELL)), None)
        if street and street.startswith("Column "):
            adjacent = text_names[text_names.index(street) + 1 :][:2]
            towns = [name for name in adjacent if _has_format(table[name], _TOWN_CELL)]
            return [street, *towns], True
        matches |= {_STREET: street} if street else {}
    columns = dict.fromkeys(matches[component] for component in _COMPONENTS if component in matches)
    return list(columns), bool(matches.keys() & {_STREET, _POSTCODE, _TOWN})


def list_text_columns(table: pd.DataFrame) -> list[str]:
    numeric = set(list_numeric_columns(table))
    return [name for name in table.columns.tolist() if name not in numeric][:_MAX_COLUMNS]


def _has_format(column: pd.Series, pattern: re.Pattern[str]) -> bool:
    """Whether `pattern` matches most of the non-missing cells in the first 30 rows."""
    cells = column[:30].dropna().tolist()
    return 2 * sum(len(cell) < 150 and bool(pattern.match(cell)) for cell in cells) > len(cells)
