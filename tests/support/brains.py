"""Small whole-brain patterns with a planted region."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import SVC

from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.volume import Volume
from voxdecode.within.categories import category_sets

PLANTED = np.s_[1:3, 1:3, 1:3]


def brain(seed=0, signal=1.0, shape=(7, 6, 4), classes=4, runs=6, length=4, orders=None):
    """Conditions a, b, ... on a 3 mm grid. `orders` seeds the runs' orders apart from the noise."""
    rng, design = np.random.default_rng(seed), np.random.default_rng(orders or seed)
    order = np.concatenate([design.permutation(classes) for _ in range(runs)])
    effects = np.zeros((classes, *shape))
    effects[:, *PLANTED] = signal * rng.normal(size=effects[:, *PLANTED].shape)
    inside = np.ones(shape, bool)
    inside[-1, :2] = False
    by_block = effects[order][:, inside] + 0.5 * rng.normal(size=(len(order), inside.sum()))
    blocks = np.repeat(np.arange(len(order)), length)
    names = np.array([chr(ord("a") + code) for code in order])
    values = (by_block[blocks] + rng.normal(size=(len(blocks), inside.sum()))).astype(np.float32)
    times = 2.0 * (np.arange(len(blocks)) % (classes * length))
    samples = Samples.of(names[blocks], blocks // classes, blocks, times=times)
    return Dataset(values, samples, Volume.of(inside, np.diag([3.0, 3, 3, 1])))


def category_set(patterns, **keys):
    """By default, all conditions."""
    category = {
        "name": "set",
        "conditions": sorted(set(patterns.samples.conditions.tolist())),
    } | keys
    return category_sets(patterns, [Category.of(category)], "01")[0]


class ScaledClassifier(ClassifierMixin, BaseEstimator):
    """scikit-learn's ridge or SVM, with the C that voxdecode derives from the training set."""

    def __init__(self, kind="ridge"):
        self.kind = kind

    def fit(self, x, y):
        cost = 1 / np.linalg.norm(x, axis=1).mean() ** 2
        models = {"ridge": RidgeClassifier(1 / (2 * cost)), "svm": SVC(kernel="linear", C=cost)}
        self.model_ = models[self.kind].fit(x, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, x):
        return self.model_.predict(x)
