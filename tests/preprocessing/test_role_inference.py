"""Inference of column roles from headers and values."""

import numpy as np
import pandas as pd
import pytest

from clustering import GroupfinderError, analyse
from clustering.core import Role
from tests.oracles import are_same_partition
from tests.preprocessing.synthetic_data import ROW_COUNT, TRUE_LABELS, create_rng

NON_FEATURE_COLUMNS = {
    "CustomerID": create_rng().permutation(ROW_COUNT) * 37 + 5,
    "customerid": create_rng().permutation(ROW_COUNT) * 37 + 5,
    "Customer number": create_rng().integers(10**5, 10**6, ROW_COUNT),
    "Kundennummer": create_rng().integers(10**5, 10**6, ROW_COUNT),
    "Order no.": create_rng().integers(10**3, 10**4, ROW_COUNT),
    "store_id": create_rng().integers(1, 4, ROW_COUNT),
    "Zip code": create_rng().integers(10**4, 10**5, ROW_COUNT),
    "#": np.arange(ROW_COUNT) + 1,
    "Unnamed": np.arange(ROW_COUNT),
    "year": create_rng().integers(2007, 2010, ROW_COUNT),
    "Order date": create_rng().integers(20240101, 20240128, ROW_COUNT),
    "joined": [f"2024-03-{day % 28 + 1:02}" for day in range(ROW_COUNT)],
    "seen": [f"{day % 9 + 1}/3/2024 10:15" for day in range(ROW_COUNT)],
    "month": [f"Mar {2020 + day % 4}" for day in range(ROW_COUNT)],
    "version": np.full(ROW_COUNT, 7),
    "country": ["NA"] * ROW_COUNT,
    "blank": np.full(ROW_COUNT, np.nan),
    "region": create_rng().choice(["north", "south", "west"], ROW_COUNT),
    "member": create_rng().choice(["yes", "no"], ROW_COUNT),
    "label": TRUE_LABELS,
    **dict.fromkeys(
        [
            *("Respondent", "Participant", "Order", "Sample", "Teilnehmer", "Artikelnr", "GEOID"),
            *("N° client", "Numéro de commande", "Identifiant", "Código", "Nº", "Code postal"),
            *("Postleitzahl", "Reports to ID", "Ship to postal code", "iso_num"),
        ],
        create_rng().permutation(ROW_COUNT) * 7 + 1_000,
    ),
    **dict.fromkeys(
        ["Mobile", "Téléphone", "EAN", "ISBN", "DNI", "Created at", "Fecha"],
        create_rng().integers(10**9, 2 * 10**9, ROW_COUNT),
    ),
    "No.": create_rng().integers(0, 99, ROW_COUNT),
    "Season": create_rng().integers(2021, 2024, ROW_COUNT),
    "Month": create_rng().integers(1, 13, ROW_COUNT),
    "Batch": create_rng().integers(1, 5, ROW_COUNT),
    "Gruppe": TRUE_LABELS,
    "comment": [f"a remark of some length, number {row}" for row in range(ROW_COUNT)],
}
FEATURE_COLUMNS = {
    "Number of children": create_rng().integers(0, 5, ROW_COUNT),
    "Age": create_rng().integers(18, 80, ROW_COUNT),
    "salary": create_rng().permutation(ROW_COUNT) * 613 + 30_000,
    "paid": create_rng().permutation(ROW_COUNT) * 13 + 7,
    "Gini index": create_rng().integers(25, 60, ROW_COUNT),
    "Visits per year": create_rng().integers(1, 50, ROW_COUNT),
    "egg number": create_rng().integers(1, 7, ROW_COUNT),
    "lipid": create_rng().normal(size=ROW_COUNT),
    "long": create_rng().normal(size=ROW_COUNT),
    **dict.fromkeys(
        ["Lines of code", "Households with phone", "Number of employees", "Mobile", "No", "Day"],
        create_rng().integers(1_000, 9_000, ROW_COUNT),
    ),
    "Sample 12": create_rng().integers(1_000, 9_000, ROW_COUNT),
    "Day 3": create_rng().integers(1, 31, ROW_COUNT),
    "Sales per year": create_rng().integers(1_800, 2_100, ROW_COUNT),
    "Sales to date": create_rng().integers(20_000, 90_000, ROW_COUNT),
    "Número de habitantes": create_rng().permutation(ROW_COUNT) ** 3 + 1_000,
    "Número de hijos": create_rng().integers(0, 5, ROW_COUNT),
    "Nombre de visites": create_rng().integers(1, 90, ROW_COUNT),
}


@pytest.mark.parametrize("column_index", [0, 3])
@pytest.mark.parametrize("header", NON_FEATURE_COLUMNS)
def test_non_feature_column_is_not_used(numeric_table, header, column_index):
    numeric_table.insert(column_index, header, NON_FEATURE_COLUMNS[header])
    result = analyse(numeric_table, k=3)
    assert result.columns == ["visits", "spend", "income"]
    assert are_same_partition(result.labels, TRUE_LABELS)
    assert header in result.dataset.table


@pytest.mark.parametrize("column_index", [0, 3])
@pytest.mark.parametrize("header", FEATURE_COLUMNS)
def test_numeric_feature_is_used(numeric_table, header, column_index):
    numeric_table.insert(column_index, header, FEATURE_COLUMNS[header])
    assert header in analyse(numeric_table).columns


def test_name_column_prefers_text_then_id_then_row_number(numeric_table):
    assert analyse(numeric_table).names[:2] == ["Row 1", "Row 2"]
    numeric_table.insert(0, "ID", np.arange(ROW_COUNT) + 500)
    assert analyse(numeric_table).names[:2] == ["500", "501"]
    numeric_table["Shop"] = [f"shop {row}" for row in range(ROW_COUNT)]
    assert analyse(numeric_table).names[:2] == ["shop 0", "shop 1"]


def test_name_column_prefers_plain_text_then_links_then_sparse_text(numeric_table):
    numeric_table["Notes"] = [
        f"call back {row}" if row % 9 == 1 else None for row in range(ROW_COUNT)
    ]
    numeric_table["Email"] = [f"user{row}@example.org" for row in range(ROW_COUNT)]
    assert analyse(numeric_table).prepared.schema.name_column == "Email"
    numeric_table["Company"] = [f"firm {row}" for row in range(ROW_COUNT)]
    assert analyse(numeric_table).prepared.schema.name_column == "Company"


@pytest.mark.parametrize(
    ("table", "expected_columns"),
    [
        ({"Age": [23, 21, 22, 25, 24], "Height": [170, 165, 180, 175, 160]}, ["Age", "Height"]),
        ({"Sales": [10, 14, 30, 31, 50], "Staff": [2, 3, 4, 5, 6]}, ["Sales", "Staff"]),
        ({"Student": [1, 2, 3], "Maths": [55, 62, 88]}, ["Maths"]),
        ({"No": [1, 2, 3, 4], "x": [1.5, 2, 8, 9]}, ["x"]),
        ({"Rank": [1, 2, 2, 4], "Points": [90, 71, 71, 12]}, ["Points"]),
        ({"Kind": ["dog", "cat", "dog", "cat"], "Tame": list("yyny")}, ["Kind", "Tame"]),
    ],
)
def test_small_tables_use_the_expected_columns(table, expected_columns):
    assert analyse(pd.DataFrame(table)).columns == expected_columns


def test_header_keywords_in_a_count_matrix_stay_features():
    words = ["id", "year", "lat", "long", "number", "class", *(f"w{n}" for n in range(30))]
    result = analyse(pd.DataFrame(create_rng().poisson(0.8, (ROW_COUNT, 36)), columns=words))
    assert (result.columns, result.prepared.schema.coordinate_columns) == (words, [])


def test_roles_and_columns_can_be_overridden(numeric_table):
    numeric_table["year"], numeric_table["region"] = (
        NON_FEATURE_COLUMNS["year"],
        NON_FEATURE_COLUMNS["region"],
    )
    roles = {"year": Role.NUMERIC, "income": "left out"}
    assert analyse(numeric_table, roles=roles).columns == ["visits", "spend", "year"]
    assert analyse(numeric_table, columns=["year", "region"]).settings.distance == "gower"
    assert "region" in analyse(numeric_table, distance="gower").columns
    with pytest.raises(GroupfinderError, match=r"region.*text such as"):
        analyse(numeric_table, roles={"region": "measure"})


def test_no_features_error_lists_the_column_roles():
    with pytest.raises(GroupfinderError, match=r"Who \(name\)"):
        analyse(pd.DataFrame({"Who": ["ant", "bee", "cat"]}))
