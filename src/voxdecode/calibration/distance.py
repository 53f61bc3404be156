"""The calibration cases of the distance, on accuracy's designs, and of models fitted to it."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial.distance import pdist

from voxdecode.arrays import Floats
from voxdecode.calibration import places
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.calibration.within import cases
from voxdecode.calibration.within.verdict import Tested
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.inference.rsa.findings import model_findings, share_orders
from voxdecode.inference.rsa.tests import Carries, Geometry, ModelTests
from voxdecode.inference.within.design import GROUP, design_of
from voxdecode.within.distance.subject import region_distances
from voxdecode.within.measures import DISTANCE
from voxdecode.within.scoring import Scoring

VOXELS, PERMUTATIONS = 30, 99
UNEQUAL = [
    cases.MANY_TRIALS | {"durations": (0, 1)},
    cases.MANY_TRIALS | {"counts": (4, 20)},
    cases.MANY_TRIALS | {"counts": (12, 12, 2), "patterns": "run-betas", "table": "plain"},
    cases.FEW_BLOCKS | {"counts": (3, 3), "censored": (0.5, 0), "subjects": 1},
    cases.FEW_BLOCKS | {"durations": (8, 40), "common": 0, "subjects": 1, "runs": 6},
]


def _unequal(rng: Generator, effect: bool) -> bool:
    return cases.decoded(UNEQUAL[rng.integers(len(UNEQUAL))], rng, effect, DISTANCE)


def _model_fits(rng: Generator, effect: bool) -> bool:
    """Without the effect the conditions are all alike, or else all equally far apart."""
    points = rng.standard_normal((rng.integers(4, 8), rng.integers(1, 4)))
    is_shared = rng.random() < 0.5
    apart = np.eye(len(points)) * (0 if is_shared else rng.choice([0, 0.5]))
    study = _study(rng, 0.3 * points if effect else apart, rng.choice([1, 7, 10]), is_shared)
    fits = _tables(study, model=pdist(points, "sqeuclidean"))[0]
    sets, whose = list(study.sets.values()), fits["subject"].iloc[-1]
    fits = fits[fits["subject"] == whose].assign(shared_orders=share_orders(sets))
    p = study.scores.mean("subject").p().item() if fits["p_corrected"].item() <= ALPHA else 1
    scores = pd.DataFrame([{"subject": whose, "p": p, **design_of(sets)}])
    audit = pd.DataFrame(columns=["subject", "confound", "categories", "p_corrected"])
    found = model_findings(fits, scores, audit, [], ALPHA, PERMUTATIONS)
    return found["model"].overall.outcome == "yes"


def _models_differ(rng: Generator, effect: bool) -> bool:
    """Two features group the conditions alike, and one of them may weigh more."""
    features = np.indices((2, 2, 2)).reshape(3, -1).T
    study = _study(rng, features * [0.6 if effect else 0.4, 0.4, 0.2], 8, is_shared=False)
    one, other = (pdist(features[:, [axis]]) for axis in (0, 1))
    return bool(_tables(study, one=one, other=other)[1]["p_corrected"].item() <= ALPHA)


def _new_conditions(rng: Generator, effect: bool) -> bool:
    """Everyone shares a geometry. Without the effect, the model fits it only by luck."""
    points, unrelated = rng.standard_normal((2, rng.choice([8, 12, 20]), rng.integers(1, 4)))
    study = _study(rng, 0.4 * points, 7, is_shared=False)
    fits = _tables(study, model=pdist(points + 0.5 * unrelated if effect else unrelated))[0]
    return fits.loc[fits["subject"] == GROUP, "carries_to"].item() == Carries.BOTH


def _study(rng: Generator, points: Floats, subjects: int, is_shared: bool) -> Tested:
    """A beta per run and condition. Their noise is unequal, and correlated between voxels.

    Each place in the run has a pattern too, and a tenth of the later runs' betas are missing.
    """
    (count, dimensions), n_runs = points.shape, int(rng.integers(4, 7))
    names, spread = [f"{code:02}" for code in range(count)], rng.lognormal(0, 0.3, count)
    planned = np.tile(np.arange(count), (n_runs, 1))
    shared, (runs, order) = rng.permuted(planned, axis=1), np.divmod(np.arange(planned.size), count)
    datasets = []
    for _ in range(subjects):
        codes = (shared if is_shared else rng.permuted(planned, axis=1)).ravel()
        noise = rng.standard_normal((len(runs), VOXELS))
        noise += rng.standard_normal((len(runs), 2)) @ rng.standard_normal((2, VOXELS))
        drift = np.cumsum(0.3 * rng.standard_normal((count, VOXELS)), axis=0)
        patterns = points @ rng.standard_normal((dimensions, VOXELS))
        values = patterns[codes] + np.take(spread, codes)[:, None] * noise + drift[order]
        samples = Samples.of(np.take(names, codes), runs, times=20.0 * order)
        kept = (runs < 3) | (order < 2) | (rng.random(len(runs)) > 0.1)
        datasets.append(Dataset.of(values, samples).take_samples(kept))
    scoring = Scoring(DISTANCE, seed=int(rng.integers(2**31)))
    return Tested.of(datasets, Category("all", names), scoring)


def _tables(study: Tested, **models: Floats) -> tuple[pd.DataFrame, pd.DataFrame]:
    whole, sets = Neighbourhoods.whole(VOXELS), study.sets
    distances = np.array([region_distances(own, whole, "multivariate") for own in sets.values()])
    geometry = Geometry("all", distances, models, [True] * len(sets))
    tests = ModelTests([geometry], list(sets), ["all"], PERMUTATIONS, ALPHA, study.scoring.seed)
    return tests.tables()


CASES = {
    "distance-blocks": Case(
        "The distance, on any-blocks", partial(cases.decoded, cases.ANY_BLOCKS, measure=DISTANCE)
    ),
    "distance-trials": Case(
        "The distance, on any-trials", partial(cases.decoded, cases.ANY_TRIALS, measure=DISTANCE)
    ),
    "distance-unequal": Case("Unequal counts, lengths or noise", _unequal),
    "distance-crossed": Case(
        "The distance, on cross-decoding", partial(cases.cross_decoded, measure=DISTANCE)
    ),
    "distance-spheres": Case(
        "The distance, on searchlight-tfce",
        partial(places.searchlight, correction="tfce", measure=DISTANCE),
    ),
    "model-fit": Case("Shared orders, or equidistant conditions", _model_fits),
    "model-comparison": Case("Two equally good models", _models_differ),
    "new-conditions": Case("A model that fits these conditions by luck", _new_conditions),
}
