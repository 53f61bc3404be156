import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from support.label_sets import labelled_maps

from voxdecode import MultilabelDecoder, permutation_test
from voxdecode.across.kernels import nested_fold
from voxdecode.across.multilabel.evidence import gather, set_codes
from voxdecode.across.multilabel.models import TRAINERS
from voxdecode.across.multilabel.nested import Training, fit_outer_fold
from voxdecode.across.multilabel.whitening import ENERGY_RIDGE, Whitener
from voxdecode.solvers.one_vs_all.pooling import pool_answers, pool_choices

MAPS, TRUTH, _, SUBJECTS = labelled_maps()
INNER = SUBJECTS % 6 - 1


def scores(maps=MAPS, truths=TRUTH[None], inner=INNER, model="joint", scaling="unit"):
    maps = maps.astype(float)
    return fit_outer_fold(model, maps @ maps.T, truths, inner, Training(scaling), []).scores


def cross_validate(model, maps, truth, groups, split="subject"):
    decoder = MultilabelDecoder(model)
    return permutation_test(decoder, maps, truth, groups, split=split, permutations=0).score


@pytest.mark.parametrize("features", [10, 200])
def test_whitening_from_the_gram_matrix_equals_whitening_the_maps(features):
    maps, truth, *_ = labelled_maps(n=60, features=features)
    maps = maps.astype(float)
    whitener = Whitener(maps[:50] @ maps[:50].T)
    sight = whitener.see(maps[50:] @ maps[:50].T, (maps[50:] ** 2).sum(axis=1))
    evidence = gather(whitener, sight, truth[:50], set_codes(truth[:50]))
    unit = maps / np.linalg.norm(maps, axis=1, keepdims=True)
    train, new = np.split(unit - unit[:50].mean(axis=0), [50])
    targets = truth[:50] - truth[:50].mean(axis=0)
    for ridge, sizes, found in zip(whitener.ridges, sight.sizes, evidence.by_ridge, strict=True):
        precision = np.linalg.inv(train.T @ train + ridge * np.eye(features))
        assert sizes == pytest.approx((new @ precision * new).sum(axis=1))
        assert found == pytest.approx(Ridge(ridge).fit(train, targets).predict(new))
    squares = KernelRidge(ENERGY_RIDGE, kernel="poly", degree=2, gamma=1, coef0=0)
    assert evidence.by_energy == pytest.approx(squares.fit(unit[:50], targets).predict(unit[50:]))


def test_both_pools_agree_with_logistic_regression():
    rng = np.random.default_rng(0)
    evidence, worth = rng.standard_normal((3, 300)), rng.random(300)
    truth = [1, -2, 0] @ evidence > rng.logistic(size=300)
    oracle = LogisticRegression(fit_intercept=False, tol=1e-9)
    found = pool_answers(evidence, truth, worth, np.zeros((1, 3)))
    assert found == pytest.approx(oracle.fit(evidence.T, truth, worth).coef_[0], abs=0.01)
    options = np.stack([0 * evidence, evidence], axis=2), np.column_stack([~truth, truth])
    found = pool_choices([options], np.zeros(3))
    assert found == pytest.approx(oracle.fit(evidence.T, truth).coef_[0], abs=0.01)


@pytest.mark.parametrize("model", ["joint", "hybrid"])
def test_nothing_of_the_test_fold_reaches_training(model):
    test = np.flatnonzero(INNER < 0)
    maps, truth = MAPS.copy(), TRUTH.copy()
    maps[test[1:]], truth[test] = 50 * MAPS[test[1:]] + 9, ~TRUTH[test]
    changed = scores(maps, truth[None], model=model)
    assert changed[0, 0] == pytest.approx(scores(model=model)[0, 0], abs=1e-9)


def test_scores_depend_on_neither_batch_nor_units_nor_preset():
    alone = scores()[0]
    assert np.array_equal(scores(truths=np.array([TRUTH[::-1], TRUTH]))[1], alone)
    assert np.array_equal(scores(scaling="none")[0], alone)
    assert scores(MAPS * 2.0**-20)[0] == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize("model", ["joint", "hybrid"])
@pytest.mark.parametrize("inner", [INNER, np.minimum(INNER, 0)], ids=["tuned", "one inner fold"])
def test_a_label_with_one_class_is_predicted_as_that_class(model, inner):
    truth = np.column_stack([inner < 0, inner >= 0, TRUTH])
    predicted = scores(truths=truth[None], inner=inner, model=model)[0] > 0
    assert not predicted[:, 0].any() and predicted[:, 1].all()
    assert (predicted[:, 2:] == TRUTH[inner < 0]).mean() > 0.75


@pytest.mark.filterwarnings("error")
def test_degenerate_data_give_finite_scores():
    blank = MAPS * (np.arange(len(MAPS)) % 7 > 0)[:, None]
    for maps in (blank, np.ones_like(MAPS), MAPS[:, :1]):
        assert np.isfinite(scores(maps)).all()
    assert (scores(truths=np.zeros_like(TRUTH)[None]) < 0).all()
    assert np.isfinite(scores(MAPS[:3], TRUTH[None, :3], np.array([-1, 0, 1]))).all()


@pytest.mark.parametrize(("contrasts", "labels"), [(12, 8), (150, 16)], ids=["shared", "own sets"])
def test_joint_beats_logistic(contrasts, labels):
    maps, truth, _, subjects = labelled_maps(7, 150, contrasts, labels, features=150, signal=0.25)
    joint, logistic = (
        cross_validate(model, maps, truth, {"subject": subjects}) for model in ("joint", "logistic")
    )
    assert joint["f1"] > logistic["f1"]


def test_probabilities_are_calibrated_on_new_maps():
    maps, truth, _, subjects = labelled_maps(3, n=1200, signal=0.2)
    decoder = MultilabelDecoder().fit(maps[:200], truth[:200], subjects[:200])
    chance, truth = decoder.predict_proba(maps[200:]).ravel(), truth[200:].ravel()
    for quarter in range(4):
        within = (4 * chance).astype(int) == quarter
        assert truth[within].mean() == pytest.approx(chance[within].mean(), abs=0.07)


def test_joint_reaches_its_floor_on_the_openfmri_maps(shared):
    folder = shared / "data" / "openfmri"
    samples = pd.read_csv(folder / "samples.tsv", sep="\t")
    labels = pd.read_csv(folder / "labels.tsv", sep="\t").set_index("contrast")["labels"]
    truth = samples["contrast"].map(labels).str.get_dummies(";")
    score = cross_validate("joint", np.load(folder / "features.npy"), truth, samples)
    assert score["f1"] > 0.72 and score["one_minus_hamming"] > 0.915


def test_hybrid_gives_prevalent_labels_to_ridge_and_rare_ones_to_logistic():
    mixed = 0
    for seed in range(6):
        maps, truth, *_ = labelled_maps(seed, contrasts=16, labels=10, signal=0.25)
        nested = nested_fold(maps.astype(float) @ maps.T, INNER, Training("none"))
        hybrid, ridge, logistic = (
            TRAINERS[model](nested, truth).coef for model in ("hybrid", "ridge", "logistic")
        )
        by_ridge = (hybrid == ridge).all(axis=0)
        assert np.array_equal(hybrid[:, ~by_ridge], logistic[:, ~by_ridge])
        counts = truth[INNER >= 0].sum(axis=0)
        assert counts[by_ridge].min(initial=999) > counts[~by_ridge].max(initial=-1)
        mixed += by_ridge.any() and not by_ridge.all()
    assert mixed
