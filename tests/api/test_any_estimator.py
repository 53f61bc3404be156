import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.label_sets import labelled_maps
from support.people import planted

from voxdecode import BrainClassifier, PatternClassifier, permutation_test
from voxdecode.errors import InputError

RNG = np.random.default_rng(0)
AGE, PEOPLE = RNG.standard_normal(80), np.arange(80) // 10


def test_a_pipeline_is_cross_validated_as_scikit_learn_would():
    X, pipeline = planted(AGE), make_pipeline(StandardScaler(), Ridge())
    result = permutation_test(pipeline, X, AGE, PEOPLE, folds="leave-one-out", permutations=19)
    theirs = cross_val_predict(pipeline, X, AGE, groups=PEOPLE, cv=LeaveOneGroupOut())
    assert result.score["r"] == pytest.approx(np.corrcoef(AGE, theirs)[0, 1])
    assert result.p["mae"] == 1 / 20


def test_any_classifier_gets_the_null_that_allows_for_covariates():
    X, y = planted(AGE, effect=1), np.where(RNG.logistic(size=80) < 3 * AGE, "old", "young")
    free = permutation_test(GaussianNB(), X, y, permutations=19)
    held = permutation_test(GaussianNB(), X, y, covariates={"age": AGE}, permutations=19)
    assert free.score["auc"] == held.score["auc"] > 0.8
    assert (free.finding.outcome, held.finding.outcome) == ("yes", "no")


def test_any_classifier_within_a_person_and_on_label_sets():
    y = np.concatenate([RNG.permutation(np.arange(10) % 2) for _ in range(8)])
    X, nearest = planted(y) / np.geomspace(1e-3, 1e4, 12), KNeighborsClassifier()
    result = permutation_test(GaussianNB(), X, y, {"run": PEOPLE}, split="run", permutations=19)
    theirs = cross_val_score(GaussianNB(), X, y, groups=PEOPLE, cv=LeaveOneGroupOut())
    assert result.score["accuracy"] == pytest.approx(theirs.mean())
    assert len(result.null) == 19
    maps, truth, _, subjects = labelled_maps(n=60)
    for estimator in nearest, OneVsRestClassifier(LogisticRegression()):
        result = permutation_test(estimator, maps, truth, {"subject": subjects}, permutations=2)
        assert result.score["auc"] > result.null["auc"].max()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"groups": {"site": AGE > 0}}, "cannot be tested"),
        ({"groups": {"run": PEOPLE}}, "no 'subject'"),
        ({"groups": {"age": AGE}, "covariates": ["aeg"]}, "Did you mean 'age'"),
        ({"covariates": {"age": np.where(AGE > 1, np.nan, AGE)}}, "'age' has missing"),
        ({"split": "site"}, "two sites or more"),
        ({"folds": 1}, "a number from 2"),
    ],
)
def test_the_test_of_a_class_names_what_is_wrong(keys, message):
    with pytest.raises(InputError, match=message):
        permutation_test(BrainClassifier(), planted(AGE), AGE > 0, **keys)


@pytest.mark.parametrize("name", ["svm", "logistic", "ridge", "lda", "correlation"])
@pytest.mark.parametrize("count", [2, 3])
def test_a_pattern_classifiers_weights_give_its_scores(name, count):
    y, X = np.arange(30) % count, RNG.standard_normal((40, 50))
    fitted, new = PatternClassifier(name).fit(X[:30] + y[:, None] * X[0], y), X[30:]
    scores = fitted.decision_function(new).reshape(10, -1)
    best = scores.argmax(axis=1) if count > 2 else scores[:, 0] > 0
    assert (best == fitted.predict(new)).all()
    if name == "correlation":
        new = new - new.mean(axis=1, keepdims=True)
        new /= np.linalg.norm(new, axis=1, keepdims=True)
    assert fitted.coef_.shape == (scores.shape[1], 50)
    if name != "svm" or count == 2:  # its weights are those of pairs
        assert np.ptp(scores - new @ fitted.coef_.T, axis=0).max() < 1e-6


def test_gaps_that_follow_the_class_are_a_doubt_unless_a_site_accounts_for_them():
    y, sites = np.arange(80) % 2, np.arange(80) % 2 ^ (np.arange(80) % 10 < 2)
    for cause, groups, outcome in ((y, None, "caution"), (sites, {"site": sites}, "yes")):
        X = planted(y, effect=1)
        X[cause == 1, :2] = np.nan
        found = permutation_test(BrainClassifier(), X, y, groups, permutations=19).finding
        assert found.found and found.outcome == outcome


@pytest.mark.parametrize("groups", [pd.Series(PEOPLE, name="patient"), {"subject_id": PEOPLE}])
def test_people_stay_whole_however_their_column_is_named(groups):
    X = planted(AGE)
    scores = [permutation_test(Ridge(), X, AGE, g, permutations=0).score for g in (groups, PEOPLE)]
    assert scores[0].equals(scores[1])
