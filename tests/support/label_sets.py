"""Simulated maps whose labels, contrasts and subjects each add a pattern."""

import numpy as np


def labelled_maps(seed=0, n=120, contrasts=8, labels=5, features=60, signal=0.35):
    """Return float32 maps, their (sample, label) truth, and each one's contrast and subject."""
    rng = np.random.default_rng(seed)
    carries = rng.random((contrasts, labels)) < np.geomspace(0.5, 0.15, labels)
    carries[np.arange(contrasts), np.arange(contrasts) % labels] = True
    contrast, subject = rng.permutation(n) % contrasts, np.arange(n) // 2

    def patterns(count):
        return rng.standard_normal((count, features))

    maps = signal * (carries @ patterns(labels) + patterns(contrasts) / 2)[contrast]
    maps += patterns(n)[subject] / 2 + patterns(n)
    return maps.astype(np.float32), carries[contrast], contrast, subject
