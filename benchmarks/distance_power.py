"""How often accuracy and the distance find one subject's effect.

Run `python -m benchmarks.distance_power`. Every method gets the same simulated studies.
"""

import numpy as np
from scipy.ndimage import gaussian_filter
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.volume import Volume
from voxdecode.inference.permutation import p_values
from voxdecode.within.categories import category_sets
from voxdecode.within.decode import Method
from voxdecode.within.measures import ACCURACY, DISTANCE
from voxdecode.within.scoring import Scoring

STUDIES, RUNS, SHAPE = 200, 8, (7, 7, 7)
SPACE = Volume.of(np.ones(SHAPE, bool), np.diag([3.0, 3, 3, 1]))
SPHERE = SPACE.within(np.array([len(SPACE) // 2]), 7.5)
DESIGNS = {"80 trials": (list("ab" * 5), 0.13), "a beta per run": (list("abcd"), 0.19)}
METHODS = {
    "accuracy, svm": (ACCURACY, Method("svm")),
    "accuracy, ridge": (ACCURACY, Method("ridge")),
    "distance, region": (DISTANCE, Method()),
    "distance, sphere": (DISTANCE, Method(space=SPACE)),
    "distance, univariate": (DISTANCE, Method(normalisation="univariate")),
}


def noise(rng: np.random.Generator, kind: str, count: int) -> np.ndarray:
    white, own = rng.standard_normal((2, count, *SHAPE))
    if kind == "smooth":
        own = gaussian_filter(own, (0, 1, 1, 1), mode="wrap")
    elif kind == "three shared sources":
        own = np.tensordot(rng.standard_normal((count, 3)), own[:3], 1)
    return (0.8 * white + own / own.std()).reshape(count, -1) / np.hypot(0.8, 1.0)


def found(seed: int, kind: str, events: list[str], effect: float) -> list[bool]:
    rng, names = np.random.default_rng(seed), sorted(set(events))
    conditions, count = rng.permuted([events] * RUNS, axis=1).ravel(), RUNS * len(events)
    patterns = effect * rng.standard_normal((len(names), len(SPACE)))
    values = (noise(rng, kind, count) + patterns[np.searchsorted(names, conditions)]).astype("f4")
    by_run = values.reshape(RUNS, len(events), -1)
    by_run -= by_run.mean(axis=1, keepdims=True)
    samples = Samples.of(conditions, np.arange(count) // len(events), np.arange(count))
    [own] = category_sets(Dataset(values, samples, SPACE), [Category("all", names)], "1")
    scorings = (Scoring(*method, seed=seed) for method in METHODS.values())
    scores = (scoring.with_null(values, own, SPHERE, range(99))[0, 0] for scoring in scorings)
    return [p_values(each[0], each[1:]) <= 0.05 for each in scores]


if __name__ == "__main__":
    rows = []
    with threadpool_limits(1):
        for design, (events, effect) in DESIGNS.items():
            for kind in ("independent", "smooth", "three shared sources"):
                shares = np.mean([found(seed, kind, events, effect) for seed in range(STUDIES)], 0)
                rows.append([design, kind, *(f"{share:.0%}" for share in shares)])
    print(f"Simulated data: {STUDIES} studies of {SPHERE.sizes[0]} voxels in each row.")
    print(tabulate(rows, ["design", "noise", *METHODS], tablefmt="github"))
