"""Small multilabel problems that are hard for solvers in different ways."""

import numpy as np

SHAPES = ("wide", "few_features", "steep", "duplicates", "near_duplicates", "uneven", "offset")


def make_problem(shape="wide", seed=0, n=60, labels=3):
    """Return features, (sample, label) truth with some signal, and three inner folds."""
    rng = np.random.default_rng(seed)
    width = 8 if shape == "few_features" else 150
    truth = rng.random((n, labels)) < np.linspace(0.5, 0.2, labels)
    features = rng.standard_normal((n, width)) + 0.5 * truth @ rng.standard_normal((labels, width))
    features *= np.arange(1, width + 1) ** (-1.5 if shape == "steep" else -0.5)
    if shape == "duplicates":
        features[:10], features[10:12] = features[-10:], 0
    if shape == "near_duplicates":
        features[:6] = features[-6:] + 1e-3 * rng.standard_normal((6, width))
    if shape == "uneven":
        features *= 10 ** rng.uniform(-1, 1, (n, 1))
    if shape == "offset":
        features += 3
    return features, truth, rng.permutation(n) % 4 - 1
