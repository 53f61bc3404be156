"""Searchlights of distances and models, beside rsatoolbox and the release's ridge searchlight."""

from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks import scale
from benchmarks.measure import ROOT, SLICED, Row, cpu, new_folder, warm_cpu
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.volume import Volume
from voxdecode.inference.rsa.fits import correlations
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.decode import Method
from voxdecode.within.distance.subject import sphere_distances
from voxdecode.within.measures import DISTANCE
from voxdecode.within.scoring import Scoring

RADIUS, THEIR_SPHERES = 6, 40


def one_map() -> Iterator[Row]:
    """rsatoolbox's searchlight gives the pairs' distances, and normalises no noise."""
    for runs, conditions, millimetres, side in ((12, 8, 3, 20), (12, 8, 2, 20), (6, 100, 3, 12)):
        own = _subject(runs, conditions, millimetres, side)
        theirs = _rsatoolbox(own)
        size = f"{side**3:,} spheres at {millimetres} mm, {conditions} conditions, {runs} runs"
        for work, ours in {
            "map of the distance": warm_cpu(_distance_map, own),
            "map of a model": warm_cpu(_model_map, own, "multivariate"),
            "map of a model, not normalised": cpu(_model_map, own, "none"),
        }.items():
            yield Row(work, size, ours, "rsatoolbox", theirs, SLICED)


def permuted(subjects: int = 8, shape: tuple[int, ...] = (32, 32, 24)) -> Iterator[Row]:
    """Through Snakemake, at 2 mm. The release gets two subjects, and some of the centres."""
    scale.compile_kernels()
    _distance_map(_subject(3, 3, 3, 3))
    analysis = {"kind": "searchlight", "betas": scale.betas(subjects, shape, scale.RUN_WISE)}
    ours = scale.run(ROOT, analysis | {"measure": "distance"}, subjects)[0].cpu
    slices, count = [], np.prod(shape)
    for share in (0.025, 0.005):
        chosen = np.random.default_rng(0).permutation(count) < share * count
        some = {"search_mask": scale.save(new_folder() / "centres.nii", chosen.reshape(shape))}
        theirs = analysis | some | {"subjects": ["s0", "s1"]}
        slices.append(scale.run(scale.release(), theirs, 2)[0].cpu)
    whole = slices[0] + (slices[0] - slices[1]) / 0.02 * (subjects / 2 - 0.025)
    size = f"{subjects} subjects, {count:,} centres, {scale.described(scale.RUN_WISE)}"
    work = "searchlight of the distance, 1000 permutations"
    yield Row(work, size, ours, "the release's ridge", whole, SLICED)


def _subject(runs: int, conditions: int, millimetres: float, side: int) -> CategorySet:
    names, shape = [f"c{code:03}" for code in range(conditions)], (side,) * 3
    noise = np.random.default_rng(0).standard_normal((runs * conditions, *shape), np.float32)
    values = gaussian_filter(noise, (0, 0.7, 0.7, 0.7)).reshape(len(noise), -1)
    samples = Samples.of(names * runs, np.arange(runs).repeat(conditions))
    space = Volume.of(np.ones(shape, bool), np.diag([millimetres] * 3 + [1.0]))
    return category_sets(Dataset(values, samples, space), [Category("all", names)], "1")[0]


def _distance_map(own: CategorySet) -> None:
    space = own.dataset.space
    spheres = space.within(np.arange(len(space)), RADIUS)
    Scoring(DISTANCE, Method(space=space)).observed(own.dataset.values, own, spheres)


def _model_map(own: CategorySet, normalisation: str) -> None:
    for batch in sphere_distances(own, np.arange(len(own.dataset.space)), RADIUS, normalisation):
        correlations(batch, np.arange(batch.shape[1], dtype=np.float32)[None])


@np.errstate(invalid="ignore")
def _rsatoolbox(own: CategorySet) -> float:
    from rsatoolbox.util.searchlight import get_searchlight_RDMs

    values, space = own.dataset.values, own.dataset.space
    sizes = space.within(np.arange(len(space)), RADIUS).sizes  # it needs spheres of one size
    centres = np.flatnonzero(sizes == sizes.max())[:THEIR_SPHERES]
    spheres = list(space.within(centres, RADIUS))
    with redirect_stderr(StringIO()):
        seconds = cpu(get_searchlight_RDMs, values, centres, spheres, own.labels, "crossnobis")
    return seconds * len(space) / THEIR_SPHERES
