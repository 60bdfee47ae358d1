from itertools import pairwise

import numpy as np
import pytest

from clustering import analyse
from clustering.pipeline.iteration_history import build_frames, find_worst_initialisation
from support.evaluation_datasets import generate_grid_blobs


@pytest.fixture
def blobs():
    return generate_grid_blobs()


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_each_frame_has_the_sse_of_its_step(blobs, distance):
    initial = analyse(blobs, k=6, scale="none", distance=distance)
    analysis = find_worst_initialisation(initial).but(escape=True)
    frames = build_frames(analysis, np.arange(180))
    assert analysis.model.local_search_steps
    assert [frame.step for frame in frames] == list(range(len(analysis.sse_history)))
    np.testing.assert_array_equal(frames[-1].labels, analysis.partition.labels)
    if distance == "euclidean":
        # Planar data is projected exactly, so the projected SSE equals the true SSE.
        lloyd_steps = len(frames) - analysis.model.local_search_steps
        frame_sse = [((analysis.mds - frame.centres[frame.labels]) ** 2).sum() for frame in frames]
        np.testing.assert_allclose(
            frame_sse[:lloyd_steps], analysis.sse_history[:lloyd_steps], rtol=1e-5
        )
        assert frame_sse[-1] == pytest.approx(analysis.sse)


def test_bisecting_history_splits_one_cluster_per_frame(blobs):
    analysis = analyse(blobs, algorithm="bisecting", k=6, scale="none")
    frames = build_frames(analysis, np.arange(180))
    frame_sse = [((analysis.mds - frame.centres[frame.labels]) ** 2).sum() for frame in frames]
    np.testing.assert_allclose(frame_sse, analysis.sse_history, rtol=1e-5)
    for before, after in pairwise(frames):
        assert len(set(before.labels[before.labels != after.labels])) == 1


def test_worst_initialisation_is_none_if_all_reach_the_same_sse():
    assert find_worst_initialisation(analyse([0, 1, 100, 101], k=2)) is None
