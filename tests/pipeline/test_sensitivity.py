import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustering import analyse, load
from clustering.pipeline.sensitivity import compare_settings
from clustering.runtime import limits
from tests.oracles import are_same_partition, get_notice_codes


def test_alternative_settings_agree_on_true_clusters_and_differ_on_noise(monkeypatch):
    shoppers = analyse(load("sample:shoppers"))
    noise = analyse(np.random.default_rng(0).uniform(1, 2, size=(150, 4)), k=4)
    alternatives = compare_settings(shoppers, float).alternatives
    assert {len(alternative.reassigned_indices) for alternative in alternatives} == {0}
    alternatives = compare_settings(noise, float).alternatives
    assert any(len(alternative.reassigned_indices) for alternative in alternatives)
    for alternative in alternatives:
        labels = noise.but(**alternative.changes).labels
        assert alternative.agreement == pytest.approx(adjusted_rand_score(noise.labels, labels))
        unchanged = np.delete(np.arange(150), alternative.reassigned_indices)
        assert are_same_partition(np.array(noise.labels)[unchanged], np.array(labels)[unchanged])
    monkeypatch.setattr(limits, "SENSITIVITY_ROWS", 80)
    sampled = compare_settings(shoppers, float)
    assert (get_notice_codes(sampled), sampled.row_count) == (["comparison-sampled"], 80)
    assert min(alternative.agreement for alternative in sampled.alternatives) > 0.9
