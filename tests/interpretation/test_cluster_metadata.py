import numpy as np

from clustering import analyse


def test_matched_clusters_keep_their_colour_and_name_when_renumbered():
    values = np.repeat([0.0, 10, 100, 200], [20, 20, 30, 10]) + np.tile([0, 0.1], 40)
    original = analyse(values, k=3).renamed({2: "Mine"})
    for changed in (original.but(k=4), original.but(k=4, algorithm="kmeans")):
        matched = changed.clusters[changed.labels[50] - 1]
        assert (matched.number, matched.name) == (1, "Mine")
        assert matched.colour_index == original.clusters[1].colour_index
        assert changed.clusters[3].name == original.clusters[2].name
        assert len({cluster.colour_index for cluster in changed.clusters}) == 4
    assert original.renamed({2: " "}).group_names == analyse(values, k=3).group_names
