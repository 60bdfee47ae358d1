import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.preprocessing import StandardScaler

from clustering import GroupfinderError, analyse, load, place, save
from clustering.cli import main
from clustering.preprocessing.scaling import SCALERS
from clustering.runtime.paths import DATA
from tests.oracles import generate_rows, get_notice_codes


@pytest.fixture
def shoppers():
    return load("sample:shoppers").table


@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "bisecting"])
@pytest.mark.parametrize(
    "options",
    [*({"scale": scale} for scale in SCALERS), {"distance": "gower"}, {"distance": "pearson"}],
    ids=str,
)
def test_training_rows_are_predicted_into_their_clusters_in_any_batch(shoppers, algorithm, options):
    result = analyse(shoppers, algorithm=algorithm, k=5, **options)
    batch = place(result, shoppers[::-1].reset_index(drop=True))
    assert batch.labels[::-1] == result.labels
    assert batch.names[::-1] == result.names
    np.testing.assert_allclose(
        batch.distances[::-1], result.interpretation.centre_distances, atol=1e-9
    )
    # Row 2 has a missing value.
    single = place(result, shoppers[1:2].reset_index(drop=True))
    assert single.distances[0] == pytest.approx(result.interpretation.centre_distances[1])
    assert get_notice_codes(single) == ["gaps-filled"]


def test_new_rows_use_the_training_scaler_and_the_nearest_centre():
    values = generate_rows("euclidean", 300, 0)[:, :4] * [1, 10, 100, 1000]
    training, new = values[:200], values[200:] + np.array([0.5, 5, 0, 0])
    result = analyse(training, algorithm="kmeans", k=4)
    scaler = StandardScaler().fit(training)
    differences = scaler.transform(new)[:, None] - scaler.transform(result.centres)
    np.testing.assert_array_equal(
        place(result, new).nearest, (differences**2).sum(axis=2).argmin(axis=1) + 1
    )


def test_non_convex_clusters_predict_by_the_nearest_member():
    values, _ = make_moons(600, noise=0.03, random_state=0)
    for options in ({"linkage": "single", "k": 2}, {"algorithm": "density", "min_size": 30}):
        result = analyse(values[:400], scale="none", **options)
        nearest_rows = ((values[400:, None] - values[:400]) ** 2).sum(axis=2).argmin(axis=1)
        assert place(result, values[400:]).labels == [result.labels[row] for row in nearest_rows]


def test_distant_and_empty_rows_get_no_cluster(shoppers):
    new = shoppers[:3].copy()
    new.loc[0, "Average basket ($)"] = 9_000
    new.iloc[1, 1:] = np.nan
    placement = place(analyse(shoppers), new)
    assert [label is None for label in placement.labels] == [True, True, False]
    assert placement.nearest[0] and placement.nearest[1:] == [None, placement.labels[2]]
    assert {reason: rows.tolist() for reason, rows in placement.partition.exclusions.items()} == {
        "no values": [1],
        "no group near": [0],
    }


def test_missing_renamed_and_non_numeric_columns_are_named(shoppers):
    result = analyse(shoppers)
    renamed = shoppers.drop(columns="Age").rename(columns={"Visits a month": "visits per month"})
    with pytest.raises(
        GroupfinderError, match=r"“Age” and “Visits a month”.*“visits per month” may"
    ):
        place(result, renamed)
    with pytest.raises(GroupfinderError, match=r"“Age”.*“old”"):
        place(result, shoppers.assign(Age="old"))


def test_coordinate_columns_may_have_other_headers():
    venues = load("sample:venues")
    result = analyse(venues)
    new = pd.DataFrame(
        {"lng": [venues.table["Longitude"][5], 2.35], "lat": [venues.table["Latitude"][5], 48.85]}
    )
    assert place(result, new).labels == [result.labels[5], None]


@pytest.mark.parametrize("options", [{}, {"words": "counts"}, {"by": "post"}], ids=str)
def test_new_feeds_are_predicted_into_their_topics(options):
    files = sorted((DATA / "feeds").iterdir())
    training, new = [path for path in files if "-3" not in path.name], files[2::3]
    result = analyse(load(training), k=4, **options)
    nearest = np.array(place(result, load(new)).nearest)
    assert len(set(nearest)) == 4
    topic_labels = np.array(result.labels)[:: len(result.labels) // 4]
    assert (nearest == topic_labels.repeat(len(nearest) // 4)).mean() > 0.9


def test_pivoted_new_rows_may_lack_items():
    training = pd.DataFrame({"who": list("aabbccdd"), "item": list("pqpqxyxy")})
    new = pd.DataFrame({"who": list("eef"), "item": list("xyz")})
    placement = place(analyse(training, pivot=["who", "item"], k=2), new)
    assert (placement.names, placement.labels) == (["e", "f"], [2, None])


def test_the_command_line_predicts_from_a_saved_analysis(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    result = analyse(load(DATA / "shoppers.csv")).renamed({1: "Weekly shop"})
    save(result, "segments.groups")
    assert (
        main(["place", "segments.groups", str(DATA / "shoppers.csv"), "-o", "new.xlsx", "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["labels"] == result.labels
    written = pd.read_excel("new.xlsx", engine="openpyxl")
    assert set(written["Group name"][written["Group"] == 1]) == {"Weekly shop"}
    assert main(["place", "new.xlsx", "new.xlsx"]) == 2
    assert main(["run", "segments.groups", "-o", "segments.groups"]) == 2


@pytest.mark.parametrize(
    ("distance", "expected"), [("gower", 1 / 2), ("manhattan", 2), ("euclidean", 2**0.5)]
)
def test_an_unseen_category_is_as_far_as_a_different_one(distance, expected):
    training = pd.DataFrame({"size": [1, 1, 5, 5, 9, 9.0], "colour": list("rrggbb")})
    result = analyse(training, columns=["size", "colour"], distance=distance, k=3)
    placement = place(result, pd.DataFrame({"size": [5.0, 5.0], "colour": ["new", "g"]}))
    np.testing.assert_allclose(placement.distances, [expected, 0], atol=1e-9)


@pytest.mark.parametrize("options", [{"scale": "log"}, {"distance": "pearson"}], ids=str)
def test_other_new_rows_do_not_change_a_prediction(options):
    rng = np.random.default_rng(0)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=30), "D")
    training = pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), "spend": rng.random(30)})
    training = training.assign(plan=rng.choice(["a", "b"], 30), ticked=rng.choice(["x", None], 30))
    result = analyse(training, columns=list(training), k=3, **options)
    unusual = pd.DataFrame({"date": ["2030-01-01"], "spend": 50.0, "plan": "new", "ticked": "no"})
    placement = place(result, pd.concat([training, unusual], ignore_index=True))
    np.testing.assert_allclose(
        placement.distances[:-1], result.interpretation.centre_distances, atol=1e-9
    )


def test_a_response_from_another_scale_is_rejected():
    training = pd.DataFrame({"opinion": ["Agree", "Disagree"] * 3, "age": [20, 60.5] * 3})
    with pytest.raises(GroupfinderError, match=r"“opinion”.*“Often”"):
        place(analyse(training), training.assign(opinion="Often"))


def test_every_new_row_may_be_excluded(shoppers):
    assert place(
        analyse(shoppers), shoppers[:1].assign(**dict.fromkeys(shoppers.columns[1:6], np.nan))
    ).labels == [None]
    posts = analyse(load("sample:feeds").table[["text"]], k=4)
    assert place(posts, pd.DataFrame({"text": ["123", "the"]})).labels == [None, None]


def test_a_distance_matrix_and_another_kind_of_source_cannot_be_predicted(shoppers):
    positions = np.array([0, 1, 5, 6.5])
    matrix = np.abs(positions - positions[:, None])
    for result, new in ((analyse(matrix), matrix), (analyse(load("sample:feeds")), shoppers)):
        with pytest.raises(GroupfinderError) as caught:
            place(result, new)
        assert caught.value.code == "cannot-place"
