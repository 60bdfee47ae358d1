"""Likert responses as numeric scores."""

import numpy as np
import pandas as pd
import pytest

from clustering import analyse, place
from tests.preprocessing.synthetic_data import ROW_COUNT, create_rng


@pytest.mark.parametrize(
    "responses",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"],
        ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["stimme gar nicht zu", "stimme nicht zu", "teils/teils", "stimme zu", "stimme voll zu"],
        ["Pas du tout d’accord", "Pas d’accord", "Neutre", "D’accord", "Tout à fait d’accord"],
        ["Muy en desacuerdo", "En desacuerdo", "Neutral", "De acuerdo", "Muy de acuerdo"],
        ["1 - Poor", "2", "3", "4", "5 (excellent)"],
    ],
)
def test_likert_responses_cluster_like_their_scores(responses):
    scores = pd.DataFrame(create_rng().integers(1, 6, (ROW_COUNT, 4)), columns=list("abcd"))
    response_table = scores.map(lambda score: responses[score - 1])
    scores.loc[0, "a"], response_table.loc[0, "a"] = np.nan, "Don't know"
    result, expected = analyse(response_table, k=3), analyse(scores, k=3)
    np.testing.assert_array_equal(result.centres, expected.centres)
    assert result.group_names == expected.group_names
    assert f"“{responses[4]}” is 5" in result.notices[0].text
    assert result.dataset.table["b"].tolist() == response_table["b"].tolist()
    assert place(result, response_table[5:6]).labels == place(expected, scores[5:6]).labels
    assert analyse(response_table, transpose=True).names == list("abcd")
    roles = dict.fromkeys(response_table, "category")
    assert analyse(response_table, roles=roles).settings.distance == "gower"
