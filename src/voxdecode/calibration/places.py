"""Group searchlights and atlases, on noise that is smooth, and smoother in some places."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

from voxdecode.arrays import Floats, Ints
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.config.settings import Category, RoiAnalysis
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.volume import Volume
from voxdecode.inference.null import NullScores
from voxdecode.inference.searchlight.evidence import corrected
from voxdecode.inference.searchlight.pooling import Centres, evidence_of, pool, weighed
from voxdecode.inference.within.atlas import atlas_finding
from voxdecode.inference.within.design import GROUP, design_of
from voxdecode.inference.within.findings import finding
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import Method
from voxdecode.within.measures import ACCURACY, Measure
from voxdecode.within.scoring import Scoring, load_sets

SHAPE, PERMUTATIONS, PARCELS = (10, 9, 6), 99, 30
SPACE = Volume.of(np.ones(SHAPE, bool), np.diag([3.0, 3, 3, 1]))
SOURCE_MM, EFFECT = 8, 0.22  # its radius; its pattern's SD, in units of the noise


def searchlight(rng: Generator, effect: bool, correction: str, measure: Measure = ACCURACY) -> bool:
    subjects, scoring = _study(rng, effect)
    centres = Centres.of([own.dataset.space for own in subjects], "MNI")

    def scores(subject: int, rows: Ints) -> Floats:
        own = subjects[subject]
        spheres = own.dataset.space.within(rows, 4.5)
        local = Scoring(measure, Method("ridge", space=own.dataset.space), seed=scoring.seed)
        return local.stored(own.dataset.values, own, spheres, range(PERMUTATIONS))

    arrays = weighed(centres, [pool(centres, scores)], correction)
    [test], row = corrected([[evidence_of(GROUP, arrays)]]), SimpleNamespace(**design_of(subjects))
    return finding(row, test.p_corrected.min(), ALPHA, PERMUTATIONS).found


def atlas(rng: Generator, effect: bool) -> bool:
    """Parcels differ in size, and the top ones lack some subjects."""
    (subjects, scoring), points = _study(rng, effect), SPACE.positions()
    seeds = rng.choice(points, PARCELS, replace=False)
    owners = np.linalg.norm(points[:, None] - seeds, axis=2).argmin(axis=1)
    scores = np.full((len(subjects), PARCELS, 1 + PERMUTATIONS), np.nan)
    for row, own in zip(scores, subjects, strict=True):
        labels = owners[own.dataset.space.places]
        parcels = Neighbourhoods.of(np.flatnonzero(labels == each) for each in np.unique(labels))
        tested = scoring.with_null(own.dataset.values, own, parcels, range(PERMUTATIONS))
        row[np.unique(labels)] = tested[:, 0]
    axes = {"subject": range(len(subjects)), "roi": list(map(str, range(PARCELS)))}
    group = NullScores.of(axes, scores[..., 0], np.moveaxis(scores[..., 1:], 2, 0)).mean("subject")
    table = group.table("accuracy").assign(subject=GROUP, **design_of(subjects))
    keys: dict[str, Any] = {"alpha": ALPHA, "permutations": PERMUTATIONS, "measure": "accuracy"}
    audit = pd.DataFrame(columns=["subject", "confound", "categories", "p_corrected"])
    controls, shares = (pd.DataFrame(columns=["roi", "categories", p]) for p in ("p", "p_majority"))
    given = RoiAnalysis.given(keys | {"rois": []})
    return atlas_finding(table, audit, controls, shares, given).overall.found


def _study(rng: Generator, effect: bool) -> tuple[list[CategorySet], Scoring]:
    """Half of the studies give everyone the same orders, and each place in the run a pattern."""
    n_runs, names = int(rng.integers(5, 9)), list("abcd")[: rng.integers(2, 5)]
    planned = np.tile(np.repeat(names, 4 // len(names)), (n_runs, 1))
    shared, is_shared = rng.permuted(planned, axis=1), rng.random() < 0.5
    runs, places = np.divmod(np.arange(planned.size), planned.shape[1])
    smooth = partial(_smooth_noise, rng, rng.uniform(0.6, 1.5))
    drift = smooth(planned.shape[1])[places] * rng.uniform(0, 0.7) * is_shared
    points = SPACE.positions()
    source = np.linalg.norm(points - points.mean(axis=0), axis=1) <= SOURCE_MM
    subjects = []
    for number in range(rng.integers(4, 9)):
        conditions = (shared if is_shared else rng.permuted(planned, axis=1)).ravel()
        patterns = effect * EFFECT * source * smooth(len(names))
        values = smooth(len(runs)) + drift + patterns[np.searchsorted(names, conditions)]
        samples = Samples.of(conditions, runs, np.arange(len(runs)), times=20.0 * places)
        dataset = Dataset(values.astype(np.float32), samples, SPACE)
        covered = SPACE.voxels[:, 2] < SHAPE[2] - rng.choice(3, p=[0.7, 0.2, 0.1])
        subjects += load_sets(dataset.take(covered), [Category("set", names)], str(number))
    return subjects, Scoring(method=Method("ridge"), seed=int(rng.integers(2**31)))


def _smooth_noise(rng: Generator, sigma: float, count: int) -> Floats:
    """Return (map, voxel) noise of unit variance. `sigma`, in voxels, halves towards the right."""
    white, share = rng.standard_normal((count, *SHAPE)), np.linspace(0, 1, SHAPE[0])[:, None, None]
    wide, narrow = (gaussian_filter(white, (0, s, s, s), mode="wrap") for s in (sigma, sigma / 2))
    noise = (1 - share) * wide / wide.std() + share * narrow / narrow.std()
    return noise.reshape(count, -1) / noise.std()


CASES = {
    f"searchlight-{name}": Case(
        f"4-8 subjects, smooth noise, corrected by {words}", partial(searchlight, correction=name)
    )
    for name, words in {"tfce": "TFCE", "cluster": "cluster mass", "voxel": "voxel"}.items()
} | {"atlas": Case("30 parcels of smooth noise, some not covered in everyone", atlas)}
