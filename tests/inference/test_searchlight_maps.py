import numpy as np
import pytest
from scipy import ndimage

from voxdecode.data.volume import Volume
from voxdecode.inference.null import NullScores
from voxdecode.inference.prevalence import prevalence
from voxdecode.inference.searchlight.evidence import corrected, enhancer, evidence
from voxdecode.inference.searchlight.gather import prevalences
from voxdecode.inference.searchlight.pooling import Centres, evidence_of, pool, weighed
from voxdecode.solvers.clusters.tree import tfce
from voxdecode.within.spheres import stored_scores

SHAPE = (7, 6, 5)
SPACE = Volume.of(np.ones(SHAPE, bool), np.eye(4))


def as_null_scores(scores):
    """From (..., null, 1 + permutation) scores."""
    names = ["subject", "centre"][4 - scores.ndim :]
    axes = {name: range(size) for name, size in zip(names, scores.shape, strict=False)}
    return NullScores(axes, 1.0 * scores[..., 0, 0], 1.0 * np.moveaxis(scores[..., 1:], -1, 0))


def counts(subjects, centres, nulls=1):
    rng = np.random.default_rng(0)
    scores = rng.binomial(
        rng.integers(20, 90, (centres, 1, 1)), 0.3, (subjects, centres, nulls, 100)
    )
    scores[..., 0] = scores[..., :1, 0] + np.linspace(0, 20, centres)[:, None]
    scores[:, 4] = 9
    return scores.astype(np.int16)


def test_the_voxelwise_correction_equals_that_of_regions(monkeypatch):
    monkeypatch.setattr("voxdecode.inference.searchlight.evidence.BATCH_VALUES", 700)
    scores = counts(2, 30, nulls=3)
    p = np.array([test.p_corrected for test in corrected([[evidence(own)] for own in scores])])
    np.testing.assert_array_equal(p, as_null_scores(scores).corrected_p())
    assert p.min() == 0.01 and (p[:, 4] == 1).all()


def test_enhancement_and_mass_equal_their_definitions():
    z = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), 0.7).round(2) * 6
    areas, step = np.random.default_rng(1).uniform(0.5, 2, SHAPE), 0.02

    def summed(weights, height):
        labels = ndimage.label(z > height, np.ones((3, 3, 3)))[0]
        return (np.bincount(labels.ravel(), weights.ravel())[labels] * (labels > 0)).ravel()

    stepped = sum(summed(areas, h) ** 0.5 * h**2 * step for h in np.arange(step / 2, z.max(), step))
    touch = SPACE.adjacency()
    ours = tfce(
        z.ravel(), touch.indptr.astype(np.int64), touch.indices.astype(np.int32), areas.ravel()
    )
    np.testing.assert_allclose(ours, stepped, rtol=0.03)
    mass = enhancer(SPACE, "cluster")(z.ravel())
    np.testing.assert_allclose(mass, summed(z, 2.3))
    assert len(np.unique(mass)) > 2


@pytest.mark.parametrize("chunks", [1, 4])
def test_pooling_loses_nothing_that_the_tests_need(chunks):
    scores, own = counts(7, len(SPACE)), [np.arange(3 * i, len(SPACE)) for i in range(7)]
    centres, shared = Centres.of([SPACE.take(rows) for rows in own], None), own[-1]
    parts = [
        pool(centres, lambda i, rows: scores[i, own[i][rows]], k, chunks) for k in range(chunks)
    ]
    assert [name for name in parts[0] if name.startswith("null")] == ["null.group"]
    arrays = weighed(centres, parts, "voxel")
    mean = np.rint(scores[:, shared].mean(axis=0))
    for name, whole in {"1": scores[1, own[1]], "group": mean}.items():
        [test] = corrected([[evidence_of(name, arrays)]])
        np.testing.assert_array_equal(test.p_corrected, as_null_scores(whole).corrected_p())
    [ours], expected = (
        prevalences([[arrays]], 0.05),
        prevalence(as_null_scores(scores[:, shared]), 0.05),
    )
    moving = np.isfinite(expected.lower_bound)
    np.testing.assert_allclose(ours.lower_bound[moving], expected.lower_bound[moving])
    assert ours.lower_bound.max() > 0.5


def test_batches_of_relabellings_add_up():
    [scores] = counts(1, 30)
    batches = [evidence(scores[..., rows]) for rows in (np.r_[:50], np.r_[0, 50:100])]
    [test], [whole] = corrected([batches]), corrected([[evidence(scores)]])
    assert test.p_corrected.min() == 0.01
    np.testing.assert_allclose(test.p_corrected, whole.p_corrected, atol=0.2)


def test_stored_chunks_and_batches_read_back(tmp_path):
    scores = np.random.default_rng(0).integers(999, size=(9, 3, 6), dtype=np.int16)
    chunks = []
    for number, chunk in enumerate(np.split(scores, [4, 4, 7])):
        chunks.append([str(tmp_path / f"{number}-{batch}.npy") for batch in range(2)])
        for path, rows in zip(chunks[-1], ([0, 1, 2], [0, 3, 4, 5]), strict=True):
            np.save(path, chunk[..., rows])
    centres = np.array([0, 3, 4, 5, 8])
    np.testing.assert_array_equal(stored_scores(chunks, centres), scores[centres])
