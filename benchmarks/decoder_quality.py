"""Print the tables of docs/decoders.md: python -m benchmarks.decoder_quality TABLE"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.baselines.multilabel import read_study
from benchmarks.baselines.simulate import write_study
from benchmarks.inputs import REAL
from voxdecode import MultilabelDecoder, permutation_test
from voxdecode.across.decoders.predictors import activation_patterns
from voxdecode.across.decoders.structured import Structured
from voxdecode.data.volume import Volume

SEEDS = range(101, 106)  # none of these was used while the joint model was designed
METRICS = ["f1", "one_minus_hamming", "auc"]
# Maps, features, labels and contrasts.
SIZES = [(479, 2000, 22, 26), (240, 300, 10, 12), (100, 1000, 8, 10), (300, 2000, 30, 300)]


def ladder() -> pd.DataFrame:
    """The OpenfMRI components on every split."""
    data, rows = read_study(REAL / "openfmri"), {}
    for split in ("image", "subject", "contrast", "study"):
        for model in ("joint", "hybrid", "logistic", "ridge"):
            count = 199 if model == "joint" and split in ("contrast", "study") else 0
            tests = [
                permutation_test(
                    MultilabelDecoder(model), *data, split=split, permutations=count, seed=seed
                )
                for seed in SEEDS
            ]
            rows[split, model] = {
                **pd.DataFrame(test.score for test in tests)[METRICS].mean(),
                "null auc": np.mean([test.null["auc"].mean() for test in tests]),
                "p by seed": " ".join(f"{test.p['auc']:.3f}" for test in tests if count),
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def simulated() -> pd.DataFrame:
    """Simulated maps, with subjects held out."""
    rows = {}
    for size in SIZES:
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                data = read_study(write_study(Path(folder), seed, *size))
            for model in ("joint", "logistic"):
                test = permutation_test(
                    MultilabelDecoder(model), *data, split="subject", permutations=0
                )
                rows[str(size), model, seed] = test.score[METRICS]
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.groupby(level=[0, 1], sort=False).mean()


def localisation() -> pd.DataFrame:
    """The share of the weights in a planted cube, and each map's average precision for it."""
    rows = [row for effect in (0.6, 1.2) for seed in SEEDS for row in _localised(effect, seed)]
    table = pd.DataFrame(
        rows, columns=["effect", "model", "mass", "weights", "pattern", "test auc"]
    )
    return table.groupby(["effect", "model"], sort=False).agg(["mean", "std"])


def _localised(effect: float, seed: int) -> Iterator[tuple[object, ...]]:
    shape, train, test = (12, 12, 12), slice(100), slice(100, 400)
    cube, truth = np.zeros(shape), np.arange(400) % 4 == 0
    cube[3:6, 4:7, 5:8] = 1
    noise = gaussian_filter(
        np.random.default_rng(seed).standard_normal((400, *shape)), (0, 1, 1, 1), mode="wrap"
    )
    maps = (noise / noise.std()).reshape(400, -1) + effect * np.outer(truth, cube)
    mask = Volume.of(np.ones(shape, bool), np.diag([3.0, 3, 3, 1]))
    for model in ("logistic", "graph-net", "tv-l1"):
        if model == "logistic":
            predictor = MultilabelDecoder(model).fit(maps[train], truth[train]).predictor_
        else:
            predictor = Structured(model, maps[train], mask, True).fit(
                truth[train], np.arange(100) % 5
            )
        images = predictor.weights[-1], activation_patterns(predictor, maps[train])[-1]
        weights, pattern = (average_precision_score(cube.ravel(), abs(image)) for image in images)
        mass = abs(images[0]) @ cube.ravel() / abs(images[0]).sum()
        auc = roc_auc_score(truth[test], predictor.scores(maps[test])[:, -1])
        yield effect, model, mass, weights, pattern, auc


if __name__ == "__main__":
    tables = {table.__name__: table for table in (ladder, simulated, localisation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    with threadpool_limits(1):
        print(tables[parser.parse_args().table]().round(3).to_string())
