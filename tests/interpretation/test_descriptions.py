import pandas as pd

from clustering import analyse


def test_cluster_is_named_and_described_in_the_input_units():
    table = pd.DataFrame(
        {
            "Mass": [5000, 5100, 5140, 3000, 3100, 3200, 3260],
            "GDP": [1, 1.1, 1.2, 1.1, 1.2, 1, 1.1],
            "Coat": [*"wwwbbbb"],
        }
    )
    light, heavy = analyse(table, k=2, columns=["Mass"]).clusters
    assert (heavy.name, light.name) == ("High mass", "Low mass")
    assert heavy.description == (
        "Mass about 5,080 against 3,970 overall; Coat is w for 100% against 43% overall."
    )
    assert heavy.representatives[0] == "Row 2"
