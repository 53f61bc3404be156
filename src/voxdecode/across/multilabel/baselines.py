"""What can be scored without looking at a brain."""

import numpy as np

from voxdecode.across.folds import TEST
from voxdecode.across.multilabel.scoring import fold_scores
from voxdecode.arrays import Bools, Floats, Ints, defined_mean
from voxdecode.seeds import generator

DRAWS = 200


def baseline_scores(truth: Bools, folds: Ints, seed: int) -> dict[str, Floats]:
    """Return each baseline's scores, averaged over the outer folds."""
    rng = generator(seed, "baselines")
    by_fold = [_in_fold(truth[fold >= 0], truth[fold == TEST], rng) for fold in folds]
    return {name: defined_mean(np.stack([f[name] for f in by_fold]), 0) for name in by_fold[0]}


def _in_fold(train: Bools, test: Bools, rng: np.random.Generator) -> dict[str, Floats]:
    label_sets, counts = np.unique(train, axis=0, return_counts=True)
    guesses = {
        "popularity": train.mean(axis=0) - rng.random((DRAWS, *test.shape)),
        "most_frequent": np.broadcast_to(label_sets[counts.argmax()] - 0.5, (1, *test.shape)),
        "nothing": np.zeros((1, *test.shape)),
    }
    return {
        name: defined_mean(fold_scores(np.broadcast_to(test, scores.shape), scores), axis=0)
        for name, scores in guesses.items()
    }
