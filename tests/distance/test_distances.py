"""The distances between pairs, and their mean under relabellings, on plain arrays."""

import numpy as np
import pytest
from rsatoolbox.data import Dataset as TheirDataset
from rsatoolbox.rdm import calc_rdm
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import pdist

from voxdecode.data.volume import Volume
from voxdecode.within.distance.noise import Noise, Precision, Stencils
from voxdecode.within.distance.pairs import PairDistances
from voxdecode.within.distance.score import MeanDistance

GRID = Volume.of(np.ones((7, 6, 5), bool), np.eye(4))


def layout(counts):
    """Return labels and the design, from (run, class) counts of single-sample blocks."""
    counts = np.asarray(counts)
    runs, labels = (np.repeat(each.ravel(), counts.ravel()) for each in np.indices(counts.shape))
    every = np.ones(len(runs), bool)
    return labels, (runs, np.arange(len(runs)), every, every)


def correlated(rng, samples, columns):
    shared = rng.standard_normal((samples, 2)) @ np.cos(np.outer([0.3, 1.1], np.arange(columns)))
    return rng.standard_normal((samples, columns)) + 1.5 * shared


def smooth(rng, samples):
    noise = gaussian_filter(
        rng.standard_normal((samples, 7, 6, 5)), (0, 0.8, 0.8, 0.8), mode="wrap"
    )
    return (noise / noise.std()).reshape(samples, -1).astype(np.float32)


@np.errstate(invalid="ignore")
def theirs(values, labels, runs, precision=None):
    data = TheirDataset(values, obs_descriptors={"label": labels, "run": runs})
    return calc_rdm(data, "crossnobis", "label", precision, "run").dissimilarities[0]


def shuffles(rng, labels, runs, count):
    return np.array(
        [labels, *(labels[np.lexsort((rng.random(len(runs)), runs))] for _ in range(count))]
    )


@pytest.mark.parametrize("counts", [[1, 1, 1, 1], [2, 5, 1]])
def test_without_normalisation_it_equals_rsatoolbox(counts):
    rng, (labels, design) = np.random.default_rng(0), layout([counts] * 5)
    values = correlated(rng, len(labels), 30) + rng.standard_normal((4, 30))[labels] + 100
    ours = PairDistances(labels, *design).in_region(values, "none")
    np.testing.assert_allclose(ours, theirs(values, labels, design[0]), rtol=1e-8)


@pytest.mark.parametrize("columns", [12, 90])
def test_with_each_folds_shrunk_residual_covariance_it_equals_rsatoolbox(columns):
    rng, (labels, design) = np.random.default_rng(1), layout([[2] * 4] * 6)
    values = correlated(rng, 48, columns) + rng.standard_normal((4, columns))[labels]
    runs, folds = design[0], []
    for run in range(6):
        train = runs != run
        model = np.hstack([np.eye(4)[labels], np.eye(6)[runs]])[train]
        residuals = values[train] - model @ np.linalg.lstsq(model, values[train])[0]
        used = Precision(Noise.of(residuals.T, 40 - 8, 0), "multivariate")
        assert 0.5 < used.kept < 1
        target = np.diag(used.scales[:, 0] ** -2)
        precision = np.linalg.inv(
            used.kept * residuals.T @ residuals / 32 + (1 - used.kept) * target
        )
        folds.append(theirs(values, labels, train.astype(int), precision))
    ours = PairDistances(labels, *design).in_region(values, "multivariate")
    np.testing.assert_allclose(ours, np.mean(folds, axis=0), rtol=1e-7)


UNEVEN = [[1, 6, 0, 2], [3, 0, 0, 1], [0, 2, 5, 0], [1, 1, 1, 0], [0, 0, 2, 4], [2, 1, 0, 0]]
CHAIN = [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]] * 2  # most pairs never share a run


@pytest.mark.parametrize("counts", [UNEVEN, CHAIN])
def test_unequal_counts_missing_conditions_and_run_offsets_leave_it_exact(counts):
    rng, (labels, design) = np.random.default_rng(2), layout(counts)
    means = rng.standard_normal((4, 9))
    values = means[labels] + 50 * rng.standard_normal((6, 9))[design[0]]
    ours = PairDistances(labels, *design).in_region(values, "none")
    np.testing.assert_allclose(ours, pdist(means, "sqeuclidean") / 9)


def test_pairs_that_no_runs_link_are_unknown():
    labels, design = layout([[1, 1, 0, 0], [0, 0, 1, 1]] * 3)
    values = np.random.default_rng(3).standard_normal((12, 5))
    known = ~np.isnan(PairDistances(labels, *design).in_region(values, "multivariate"))
    assert known.tolist() == [True, False, False, False, False, True]


@pytest.mark.parametrize("counts", [UNEVEN, [[1] * 4] * 3, [[1] * 4] * 2])
def test_noise_alone_gives_zero_on_average(counts):
    rng, (labels, design) = np.random.default_rng(4), layout(counts)
    pairs, mean = PairDistances(labels, *design), MeanDistance(labels[None], *design)
    spread = np.array([1, 3, 1, 0.5])[labels, None]
    found = []
    for _ in range(200):
        values = spread * correlated(rng, len(labels), 40)
        found.append(
            [*pairs.in_region(values, "multivariate"), *mean.in_region(values, "multivariate")]
        )
    assert np.abs(np.mean(found, axis=0) / np.std(found, axis=0) * 200**0.5).max() < 3.3


def test_spheres_of_noise_give_zero_on_average():
    rng, (labels, design) = np.random.default_rng(5), layout(UNEVEN)
    pairs, spheres = PairDistances(labels, *design), GRID.within(np.array([107]), 2)
    found = [
        next(pairs.in_spheres(smooth(rng, len(labels)), spheres, GRID, "multivariate"))[0]
        for _ in range(150)
    ]
    assert np.abs(np.mean(found, axis=0) / np.std(found, axis=0) * 150**0.5).max() < 3.3


def test_a_strong_signal_keeps_its_geometry():
    """The total covariance would put all the conditions about equally far apart."""
    rng, (labels, design) = np.random.default_rng(6), layout([[1] * 5] * 10)
    means = np.array([0, 1, 2, 3, 9])[:, None] * rng.standard_normal(300)
    means += 0.5 * rng.standard_normal((5, 300))
    values = means[labels] + correlated(rng, 50, 300)
    ours, true = PairDistances(labels, *design).in_region(values, "multivariate"), pdist(means) ** 2
    assert np.ptp(np.log(ours / true)) < 0.5 and np.ptp(np.log(true)) > 3.5


def test_the_score_is_the_mean_pair_under_each_labelling():
    rng, (labels, design) = np.random.default_rng(7), layout([[2] * 4] * 5)
    values, labellings = correlated(rng, 40, 70), shuffles(rng, labels, design[0], 70)
    expected = [PairDistances(row, *design).in_region(values, "none").mean() for row in labellings]
    scores = MeanDistance(labellings, *design).in_region(values, "none")
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_equidistant_conditions_score_their_distance_in_any_design():
    labels, design = layout(UNEVEN)
    values = 3 * np.eye(4)[labels] + design[0][:, None]
    assert MeanDistance(labels[None], *design).in_region(values, "none") == pytest.approx(18 / 4)


def test_renamed_classes_tie_exactly():
    rng, (labels, design) = np.random.default_rng(8), layout(UNEVEN)
    renamed = np.array([rng.permutation(4)[labels] for _ in range(20)])
    values = correlated(rng, len(labels), 50)
    assert np.ptp(MeanDistance(renamed, *design).in_region(values, "multivariate")) == 0


def test_the_score_keeps_the_scale_of_the_pairs_in_a_large_smooth_region():
    rng, (labels, design) = np.random.default_rng(9), layout([[1] * 4] * 8)
    values = 0.3 * rng.standard_normal((4, 2000))[labels] + correlated(rng, 32, 2000)
    score = MeanDistance(labels[None], *design).in_region(values, "multivariate")[0]
    assert (
        0.6 < score / PairDistances(labels, *design).in_region(values, "multivariate").mean() < 1.2
    )


def test_cross_decoding_multiplies_the_two_sides_differences():
    rng, (labels, (runs, blocks, *_)) = np.random.default_rng(10), layout([[2] * 3] * 4)
    trained, (one, other) = blocks % 2 == 0, rng.standard_normal((2, 3, 8))
    values = np.where(trained[:, None], one[labels], other[labels] + 7)
    first, second = np.triu_indices(3, 1)
    expected = ((one[first] - one[second]) * (other[first] - other[second])).mean(axis=1)
    design = runs, blocks, trained, ~trained
    np.testing.assert_allclose(PairDistances(labels, *design).in_region(values, "none"), expected)
    score = MeanDistance(labels[None], *design).in_region(values, "none")[0]
    assert score == pytest.approx(expected.mean(), rel=1e-4)


@pytest.mark.parametrize("normalisation", ["none", "multivariate"])
def test_a_sphere_depends_on_its_own_columns_alone(normalisation):
    rng, (labels, design) = np.random.default_rng(11), layout([[1] * 3] * 6)
    values, spheres = smooth(rng, 18), GRID.within(np.arange(len(GRID)), 2)
    mean = MeanDistance(shuffles(rng, labels, design[0], 5), *design)
    pairs = PairDistances(labels, *design)
    scores = mean.in_spheres(values, spheres, GRID, normalisation)
    distances = np.vstack(list(pairs.in_spheres(values, spheres, GRID, normalisation)))
    for centre in (0, 107, 209):
        columns, alone = spheres.take([centre]).compact()
        own = values[:, columns], alone, GRID.take(columns), normalisation
        np.testing.assert_allclose(scores[centre], mean.in_spheres(*own)[0], atol=1e-5)
        np.testing.assert_allclose(distances[centre], next(pairs.in_spheres(*own))[0], atol=1e-5)
        if normalisation == "none":
            np.testing.assert_allclose(scores[centre], mean.in_region(own[0], "none"), atol=1e-5)
            np.testing.assert_allclose(
                distances[centre], theirs(own[0], labels, design[0]), atol=1e-5
            )


def test_stencils_whiten_smooth_noise():
    noise, spheres = smooth(np.random.default_rng(12), 3000).T, GRID.within(np.array([107]), 2)
    stencils = Stencils(spheres, GRID, "multivariate")
    white = stencils.whitened(noise, Noise.of(noise, 3000, 0))[stencils.spheres[0]]
    np.testing.assert_allclose(white.std(axis=1), 1, atol=0.02)
    before, after = (np.triu(np.corrcoef(each), 1) ** 2 for each in (noise[spheres[0]], white))
    assert after.sum() < before.sum() / 3


def test_a_source_that_all_columns_share_does_not_drown_a_spheres_effect():
    rng, (labels, design) = np.random.default_rng(14), layout([[1] * 4] * 8)
    mean = MeanDistance(shuffles(rng, labels, design[0], 200), *design)
    values = rng.standard_normal((32, 210)) + 0.4 * rng.standard_normal((4, 210))[labels]
    values += 2 * rng.standard_normal((32, 3)) @ rng.standard_normal((3, 210))
    sphere = GRID.within(np.array([107]), 3)
    plain, whitened = (
        mean.in_spheres(values, sphere, GRID, kind)[0] for kind in ("univariate", "multivariate")
    )
    assert plain[0] / plain[1:].std() < 2 and whitened[0] / whitened[1:].std() > 3


def test_a_constant_column_is_harmless():
    rng, (labels, design) = np.random.default_rng(13), layout([[1] * 3] * 6)
    values, spheres = smooth(rng, 18), GRID.within(np.array([0, 107]), 1)
    values[:, :40] = 1234.567
    mean, pairs = MeanDistance(labels[None], *design), PairDistances(labels, *design)
    scores = mean.in_spheres(values, spheres, GRID, "multivariate")
    assert scores[0] == 0 != scores[1] and mean.in_region(values[:, :40], "multivariate") == 0
    assert np.isfinite(next(pairs.in_spheres(values, spheres, GRID, "multivariate"))).all()
    assert np.isfinite(pairs.in_region(values, "multivariate")).all()
