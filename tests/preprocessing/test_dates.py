"""Date columns as features."""

from datetime import date, timedelta

import pandas as pd
import pytest

from clustering import GroupfinderError, analyse, load, place, save

DAY_OFFSETS = [0, 3, 11, 20, 400, 410, 431, 455]
DATES = [date(2024, 12, 30) - timedelta(days) for days in DAY_OFFSETS]
COLUMNS = ["Last order", "Spend"]


def build_customer_table(date_format="%Y-%m-%d"):
    cells = [day.strftime(date_format) for day in DATES]
    return pd.DataFrame({"Last order": cells, "Spend": [5, 6, 5, 7, 6, 5, 7, 6.5]})


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%b %d, %Y", "%Y-%m-%d 09:30:00"],
)
def test_selected_date_column_is_encoded_as_days_before_the_latest(date_format):
    assert analyse(build_customer_table(date_format)).columns == ["Spend"]
    result = analyse(build_customer_table(date_format), columns=COLUMNS, k=2, scale="none")
    assert result.prepared.features.values[:, 0].tolist() == DAY_OFFSETS
    assert result.group_names == ["Recent last order", "Early last order"]
    assert "about 8.5 days back against 216 overall" in result.clusters[0].description
    assert "dates-counted" in [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["01/02/2024", "03/04/2024", "05/06/2024"], "ambiguous-dates"),
        (["13/02/2024", "02/13/2024", "05/06/2024"], "ambiguous-dates"),
        (["2024-02-01", "2024-02-31", "2024-03-01"], "unreadable-date"),
        (["2024-02-01", "now", "2024-03-01"], "unreadable-date"),
    ],
)
def test_ambiguous_or_invalid_dates_raise_an_error(cells, code):
    with pytest.raises(GroupfinderError, match="Last order") as error:
        analyse(pd.DataFrame({"Last order": cells, "Spend": [1, 5, 9.5]}), columns=COLUMNS)
    assert error.value.code == code


def test_prediction_uses_the_saved_date_format(tmp_path):
    save(
        analyse(build_customer_table("%d/%m/%Y"), columns=COLUMNS, k=2, scale="none"),
        tmp_path / "a.groups",
    )
    new_rows = pd.DataFrame(
        {"Last order": ["01/11/2023", "12/12/2024", None], "Spend": [6, 6, 6.5]}
    )
    assert place(analyse(load(tmp_path / "a.groups")), new_rows).labels[:2] == [2, 1]
