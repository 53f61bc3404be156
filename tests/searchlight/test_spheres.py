from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
from nilearn.decoding import SearchLight
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneGroupOut
from support.brains import ScaledClassifier, brain, category_set

from voxdecode.data.grids import Grid
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.within.accuracy import accuracy
from voxdecode.within.decode import Method, balanced_accuracy, predict
from voxdecode.within.relabel import relabellings
from voxdecode.within.scoring import Scoring


def sphere_scores(own, centres, radius, classifier, permutations=range(0)):
    spheres, scoring = own.dataset.space.within(centres, radius), Scoring(method=Method(classifier))
    return scoring.with_null(own.dataset.values, own, spheres, permutations)


def test_spheres_hold_the_voxels_within_the_radius_on_a_sheared_grid():
    affine = np.array([[0, -2, 0.5, 9], [3, 0, 0, -4], [0.4, 1, 4, 0], [0, 0, 0, 1]])
    space = Volume(brain().space.places, Grid((7, 6, 4), affine))
    points = nib.affines.apply_affine(affine, space.voxels)
    near, spheres = cdist(points, points) <= 6.5, space.within(np.arange(160), 6.5)
    for members, expected in zip(spheres, near, strict=True):
        assert sorted(members) == list(np.flatnonzero(expected))
    assert np.array_equal(spheres.sizes, near.sum(axis=1))
    np.testing.assert_allclose(space.positions(), points)


def test_a_huge_sphere_is_refused():
    with pytest.raises(InputError, match="'radius' of 40 mm"):
        brain(shape=(12, 12, 12)).space.within(np.arange(1), 40)


@pytest.mark.filterwarnings("ignore:Use a custom estimator")
@pytest.mark.parametrize("classifier", ["ridge", "svm"])
def test_maps_agree_with_nilearn(classifier):
    patterns = brain(shape=(5, 4, 3))
    found, where = category_set(patterns), tuple(patterns.space.voxels.T)
    data, inside = np.zeros((5, 4, 3, len(patterns.samples.runs))), np.zeros((5, 4, 3))
    data[where], inside[where] = patterns.values.T, 1
    mask, series = (nib.Nifti1Image(each, patterns.space.grid.affine) for each in (inside, data))
    theirs = SearchLight(
        mask, radius=5, estimator=ScaledClassifier(classifier), cv=LeaveOneGroupOut()
    ).fit(series, found.labels, groups=patterns.samples.runs)
    ours = sphere_scores(found, np.arange(len(patterns.space)), 5, classifier)[:, 0, 0]
    differences = np.abs(ours - theirs.scores_[where]) * len(patterns.samples.runs)
    assert differences.sum() < (0.01 if classifier == "ridge" else 4.01)  # in samples, of 5,184


@pytest.mark.parametrize("design", ["plain", "subset", "crossed", "censored", "events", "offset"])
def test_the_spheres_ridge_equals_the_plain_ridge_under_relabellings(design):
    patterns = brain(length=1, runs=15) if design == "events" else brain()
    if design == "censored":
        kept = np.random.default_rng(0).random(len(patterns.samples.runs)) > 0.4
        kept &= (patterns.samples.conditions != "b") | (patterns.samples.runs < 2)
        patterns = patterns.take_samples(kept)
    if design == "offset":
        patterns = replace(patterns, values=(patterns.values + 10) * 1e6)
    settings = {
        "subset": {"conditions": ["d", "b"]},
        "crossed": {"conditions": ["a", "b"], "test": {"conditions": ["d", "c"]}},
    }
    found, centres = category_set(patterns, **settings.get(design, {})), np.arange(0, 160, 9)
    labellings = relabellings(found, 0, range(6))
    rows = labellings.reshape(-1, len(patterns.samples.runs))
    expected = [
        balanced_accuracy(rows, predict(values, rows, found.folds, Method("ridge")))
        for members in patterns.space.within(centres, 4.5)
        for values in [patterns.values[:, members]]
    ]
    spheres = patterns.space.within(centres, 4.5)
    ours = accuracy(patterns.values, spheres, rows, found.folds, Method("ridge"))
    np.testing.assert_allclose(ours, expected)


@pytest.mark.parametrize("classifier", ["ridge", "svm"])
def test_chunks_and_blocks_change_nothing(classifier):
    found, centres = category_set(brain()), np.arange(40)

    def scores(permutations, centres):
        return sphere_scores(found, centres, 3, classifier, permutations)[..., 1:]

    parts = [
        np.concatenate([scores(block, chunk) for block in (range(2), range(2, 5))], axis=2)
        for chunk in np.split(centres, [0, 1, 23])
    ]
    np.testing.assert_allclose(np.concatenate(parts), scores(range(5), centres), atol=1e-14)
