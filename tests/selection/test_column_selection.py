"""The columns that are selected when the user names none."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clustering import analyse, load
from clustering.preprocessing.reshape import suggest_pivot
from tests.oracles import are_same_partition
from tests.preprocessing.synthetic_data import ROW_COUNT, TRUE_LABELS, create_rng


def compute_adjusted_rand_index(result, true_labels):
    partition = result.partition
    return adjusted_rand_score(np.array(true_labels)[partition.positions], partition.labels)


def test_mixed_table_uses_categorical_and_numeric_columns():
    table = pd.DataFrame(
        {
            "pet": np.array(["cat", "dog", "fish"])[TRUE_LABELS],
            "home": np.array(["flat", "farm", "boat"])[TRUE_LABELS],
            "age": create_rng().integers(20, 70, ROW_COUNT),
        }
    )
    result = analyse(table, k=3)
    assert result.columns == ["pet", "home", "age"]
    assert are_same_partition(result.labels, TRUE_LABELS)
    assert result.centres[:, :2].tolist() == [["cat", "flat"], ["dog", "farm"], ["fish", "boat"]]


@pytest.mark.parametrize(
    ("name", "options", "row_count", "column_count"),
    [
        ("USArrests.csv", {}, 50, 4),
        ("eurodist.txt", {}, 21, 21),
        ("penguins.csv", {}, 344, 4),
        ("penguins_raw.csv", {}, 344, 6),
        ("mtcars.csv", {}, 32, 11),
        ("winequality-red.csv", {}, 1_599, 12),
        ("Temp_Tunisie.csv", {}, 16, 14),
        ("ozone.txt", {}, 112, 11),
        ("world_bank.csv", {}, 264, 59),
        ("rc_two_cats.txt", {}, 38, 29),
        ("all_aml_train.gct", {"transpose": True}, 38, 7_129),
        ("HouseVotes84.csv", {}, 435, 16),
        ("World_development_mesurement.xlsx", {}, 2_704, 23),
        ("car_data_gbk.csv", {}, 31, 4),
        ("movie_rating.csv", {"pivot": "suggested"}, 6, 6),
    ],
)
def test_reference_tables_cluster_with_default_settings(
    reference, name, options, row_count, column_count
):
    dataset = load(reference / "tables" / name)
    if "pivot" in options:
        options = {"pivot": suggest_pivot(dataset.table)}
    result = analyse(dataset, **options)
    assert (len(result.labels), len(result.columns)) == (row_count, column_count)
    assert result.k >= 2


def test_penguin_clusters_match_the_unused_species_column(reference):
    penguins = load(reference / "tables" / "penguins.csv")
    result = analyse(penguins, k=3)
    assert "species" not in result.columns
    assert compute_adjusted_rand_index(result, penguins.table["species"]) == pytest.approx(
        0.916, abs=5e-4
    )


def test_vote_clusters_match_the_parties(reference):
    votes = load(reference / "tables" / "HouseVotes84.csv")
    assert compute_adjusted_rand_index(analyse(votes, k=2), votes.table["Class"]) > 0.52
