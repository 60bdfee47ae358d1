import numpy as np

from clustering import analyse, load


def test_effects_are_z_scores_that_ignore_missing_values():
    shoppers = analyse(load("sample:shoppers"))
    ages = shoppers.source.table["Age"]
    expected = (ages.groupby(shoppers.partition.row_labels).mean() - ages.mean()) / ages.std()
    assert shoppers.interpretation.profile.features[0].column == "Age"
    np.testing.assert_allclose(shoppers.interpretation.profile.effects[:, 0], expected)
