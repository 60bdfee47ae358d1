import numpy as np
import pytest
from scipy import sparse

from clustering.interpretation.keywords import find_keywords


def find_column_keywords(columns, labels):
    return find_keywords(np.array(list(columns.values())).T, list(columns), labels)


@pytest.mark.parametrize("array_type", [np.array, sparse.csr_array, sparse.csr_matrix])
def test_most_distinctive_words_rank_first(array_type):
    counts = array_type([[5, 1, 3, 0], [5, 1, 3, 0], [5, 0, 0, 4], [5, 0, 0, 4]])
    keywords = find_keywords(counts, ["news", "jam", "tea", "oak"], [0, 0, 1, 1], max_keywords=2)
    assert keywords[0] == ["tea", "jam"] and keywords[1][0] == "oak"


def test_stop_words_and_words_of_a_single_member_are_excluded():
    columns = {"The": [9, 9, 0, 0], "yak": [90, 0, 0, 0], "Tea": [1, 1, 0, 0], "oak": [0, 0, 1, 1]}
    assert find_column_keywords(columns, [0, 0, 1, 1]) == [["Tea"], ["oak"]]


@pytest.mark.parametrize(
    "pair",
    [("games", "game"), ("economy", "economic"), ("play", "players"), ("cell phone", "cellphone")],
)
def test_higher_ranked_near_duplicate_is_kept(pair):
    columns = {pair[1]: [2, 2, 0], pair[0]: [5, 5, 0], "tea": [1, 1, 0], "oak": [0, 0, 1]}
    assert find_column_keywords(columns, [0, 0, 1])[0] == [pair[0], "tea"]


@pytest.mark.parametrize("pair", [("car", "card"), ("item 1", "item 2"), ("internet", "interest")])
def test_unrelated_words_with_a_common_prefix_are_both_kept(pair):
    assert find_column_keywords({pair[0]: [2, 2], pair[1]: [1, 1]}, [0, 0]) == [list(pair)]


def test_singleton_has_keywords_and_a_cluster_without_shared_words_has_none():
    columns = {"tea": [1, 0, 0, 0], "jam": [0, 1, 0, 0], "oak": [0, 0, 1, 0]}
    assert find_column_keywords(columns, [0, 0, 1, 2]) == [[], ["oak"], []]


def test_stop_words_of_other_languages_are_kept():
    columns = {"car": [1, 1, 0, 0], "dog": [1, 1, 0, 0], "hat": [0, 0, 1, 1], "bad": [0, 0, 1, 0]}
    assert find_column_keywords(columns, [0, 0, 1, 1]) == [["car", "dog"], ["hat"]]
