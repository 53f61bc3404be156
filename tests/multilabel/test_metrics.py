import numpy as np
import pytest
from sklearn import metrics as sk

from voxdecode.across.multilabel.metrics import METRICS, example_metrics, label_auc


def test_example_metrics_equal_scikit_learn_for_each_leading_index():
    rng = np.random.default_rng(0)
    truth, predicted = rng.random((40, 5)) < 0.3, rng.random((3, 40, 5)) < 0.2
    truth[np.arange(40), rng.integers(5, size=40)] = True
    ours = example_metrics(truth, predicted)
    assert tuple(ours) == METRICS
    for i, one in enumerate(predicted):
        scorers = sk.jaccard_score, sk.precision_score, sk.recall_score, sk.f1_score
        expected = [score(truth, one, average="samples", zero_division=0) for score in scorers]
        expected.append(1 - sk.hamming_loss(truth, one))
        assert [ours[name][i] for name in METRICS] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("truth", "predicted", "expected"),
    [([0, 0], [0, 0], 1), ([0, 0], [1, 0], 0), ([1, 0], [0, 0], 0)],
)
def test_empty_sets(truth, predicted, expected):
    scores = example_metrics(np.array([truth], bool), np.array([predicted], bool))
    assert [scores[name] for name in METRICS[:4]] == [expected] * 4


def test_auc_counts_ties_half_and_is_undefined_for_one_class():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((30, 4)) < 0.4, rng.integers(4, size=(2, 30, 4)).astype(float)
    truth[:, 0], scores[:, :, 1] = True, 7.0
    ours = label_auc(truth, scores)
    assert np.isnan(ours[:, 0]).all()
    for auc, one in zip(ours, scores, strict=True):
        assert auc[1:] == pytest.approx(sk.roc_auc_score(truth[:, 1:], one[:, 1:], average=None))
