import numpy as np
import pytest
from sklearn.svm import SVC
from support.roi import FOUR, TWO, coded, subject

from voxdecode.errors import InputError
from voxdecode.within.scoring import accuracies, null_accuracies, predictions


def test_codes_follow_sorted_names_and_counterparts_follow_the_listing():
    patterns = subject()
    found = coded(patterns, {"name": "x", "conditions": [*"ba"], "test": {"conditions": [*"cd"]}})
    assert set(zip(patterns.samples.conditions, found.labels, strict=True)) == {
        ("a", 0), ("b", 1), ("c", 1), ("d", 0),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("sides", "trained", "tested"),
    [
        ({"test": {"conditions": [*"cd"]}}, "a1 b1 a2 b2", "c1 d1 c2 d2"),
        ({"test": {"session": "2"}}, "a1 b1", "a2 b2"),
        ({"train": {"session": "2"}, "test": {"conditions": [*"cd"]}}, "a2 b2", "c1 d1 c2 d2"),
        ({"train": {"task": "seen"}, "test": {"task": "imagined"}}, "a2 b2", "a1 b1"),
        ({"train": {"session": "2"}}, "a2 b2", "a2 b2"),
    ],
)
def test_cross_decoding_matches_scikit_learn_and_never_trains_on_the_tested_run(
    sides, trained, tested
):
    patterns = subject(pattern=0.4)
    patterns = patterns.with_samples(
        tasks=np.where(patterns.samples.sessions == "1", "imagined", "seen")
    )
    found = coded(patterns, TWO | sides)
    cells = np.char.add(patterns.samples.conditions, patterns.samples.sessions)
    train, test = np.isin(cells, trained.split()), np.isin(cells, tested.split())
    x, y = patterns.values.astype(float), np.isin(patterns.samples.conditions, [*"bd"]).astype(int)
    expected = np.full(len(y), -1)
    for run in np.unique(patterns.samples.runs[test]):
        fit, held = train & (patterns.samples.runs != run), test & (patterns.samples.runs == run)
        svm = SVC(kernel="linear", C=np.linalg.norm(x[fit], axis=1).mean() ** -2)
        expected[held] = svm.fit(x[fit], y[fit]).predict(x[held])
    assert (predictions(patterns.values, [found])[0] == expected).all()


def test_a_set_scores_the_same_beside_any_other():
    patterns = subject(pattern=0.4)
    sets = [coded(patterns, each) for each in (FOUR, TWO | {"test": {"session": "2"}}, TWO)]
    null = null_accuracies(patterns.values, sets, 0, range(5))
    assert null.shape == (5, 3, 3)
    for i, found in enumerate(sets):
        assert accuracies(patterns.values, sets)[i] == accuracies(patterns.values, [found])[0]
        assert (null[:, [i]] == null_accuracies(patterns.values, [found], 0, range(5))).all()


def test_always_guessing_the_common_class_scores_chance():
    patterns = subject(orders=[[0, 0, 0, 1], [0, 1, 0, 0]] * 2)
    found = coded(patterns, TWO)
    assert accuracies(np.ones_like(patterns.values), [found])[0] == found.chance == 0.5


@pytest.mark.parametrize(
    ("category", "message"),
    [
        (TWO | {"test": {"conditions": [*"bc"]}}, "subject 1: .* 'b' to train on"),
        (TWO | {"test": {"session": "3"}}, "'a' to test on"),
        ({"name": "x", "conditions": [*"az"]}, "'z' to train on"),
    ],
)
def test_a_set_that_cannot_be_decoded_is_refused(category, message):
    with pytest.raises(InputError, match=message):
        coded(subject(), category)
