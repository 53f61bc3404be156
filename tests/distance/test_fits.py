"""Models' fits, their ceiling and their tests, and the Python functions."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from rsatoolbox.inference import boot_noise_ceiling
from rsatoolbox.rdm import RDMs
from scipy.spatial.distance import pdist, squareform

import voxdecode
from voxdecode.errors import InputError
from voxdecode.inference.rsa.fits import correlations, noise_ceiling
from voxdecode.inference.rsa.tests import Geometry, ModelTests


def tables(distances, permutations=999, **models):
    subjects, rois = ([f"{n}" for n in range(size)] for size in distances.shape[:2])
    geometry = Geometry("all", distances, models, [True] * len(distances))
    fits, pairs = ModelTests([geometry], subjects, rois, permutations, 0.05, 0).tables()
    return fits[fits["subject"] == "group"].set_index("model"), pairs, fits


def test_correlations_use_the_pairs_that_both_have():
    a, b = np.random.default_rng(0).random((2, 3, 15))
    np.testing.assert_allclose(correlations(a, b), np.corrcoef(a, b)[:3, 3:])
    a[0, :3], a[1], b[0, 2:6], b[1] = np.nan, np.nan, np.nan, 1
    expected = pd.DataFrame(np.vstack([a, b]).T).corr().to_numpy()[:3, 3:]
    np.testing.assert_allclose(correlations(a, b), expected)


def test_the_ceiling_equals_rsatoolbox():
    rng = np.random.default_rng(1)
    distances = (rng.random(15) + rng.random((6, 15))) * rng.uniform(1, 9, (6, 1))
    assert noise_ceiling(distances) == pytest.approx(boot_noise_ceiling(RDMs(distances), "corr"))


def test_the_groups_p_values_count_every_flip_of_signs():
    rng = np.random.default_rng(2)
    one, other = rng.random((2, 10))
    distances = 0.6 * one + rng.random((7, 1, 10))
    group, pairs, _ = tables(distances, one=one, other=other)
    r = correlations(distances[:, 0], np.array([one, other]))
    flipped = np.array(list(product([1, -1], repeat=7))) @ r
    np.testing.assert_allclose(group["r"], r.mean(axis=0))
    np.testing.assert_allclose(group["p"], (flipped >= flipped[0] - 1e-12).mean(axis=0))
    gaps = np.abs(flipped[:, 0] - flipped[:, 1])
    assert pairs["p_corrected"].item() == pytest.approx((gaps >= gaps[0] - 1e-12).mean())
    assert (pairs["model"].item(), pairs["other"].item()) == ("one", "other")


def test_a_fit_by_the_luck_of_the_conditions_carries_to_people_only():
    rng = np.random.default_rng(3)
    points = rng.standard_normal((20, 3))
    true, noise = pdist(points), rng.standard_normal((12, 1, 190))
    others = [pdist(rng.standard_normal((20, 3))) for _ in range(5)]
    lucky = max(others, key=lambda model: np.corrcoef(model, true)[0, 1])
    group, pairs, fits = tables(true + 0.3 * noise, true=true, lucky=lucky)
    assert group["carries_to"].tolist() == ["new people and conditions", "new people"]
    assert pairs["carries_to"].item() == "new people and conditions"
    own = fits[fits["subject"] == "0"]
    assert (own["p_corrected"] <= 0.05).tolist() == [True, False]


def test_subjects_who_lack_a_region_are_left_out_of_it():
    rng = np.random.default_rng(4)
    model = rng.random(10)
    distances = model + 0.1 * rng.random((7, 3, 10))
    distances[:1, 0] = distances[:3, 1] = distances[:, 2] = np.nan
    group, _, fits = tables(distances, model=model)
    assert group["n_subjects"].tolist() == [6, 4] and len(fits) == 6 + 4 + 2
    np.testing.assert_allclose(group["p"], [1 / 64, np.nan])


def test_from_patterns_to_models_in_python():
    rng, names = np.random.default_rng(5), [10, 2, 30, 4, 5]
    points, y = rng.standard_normal((5, 2)), np.tile(np.arange(5), 6)
    results = []
    for _ in range(6):
        x = (points @ rng.standard_normal((2, 80)))[y] + rng.standard_normal((30, 80))
        results.append(
            voxdecode.distances(x, np.take(names, y), np.arange(30) // 5, permutations=99)
        )
    assert results[0].p == 0.01 and list(results[0].matrix) == sorted(names)
    assert abs(results[0].null.mean()) < results[0].score / 10
    models = {
        name: pd.DataFrame(squareform(pdist(own) ** 2), names, names)
        for name, own in [("wrong", points[::-1]), ("right", points)]
    }
    found = voxdecode.fit_models([each.matrix for each in results], models)
    group = found.fits[found.fits["subject"] == "group"].set_index("model")
    assert group.loc["right", "r"] > 0.9 and group.loc["right", "carries_to"] == "new people"
    assert found.comparisons["model"].item() == "right"
    with pytest.raises(InputError, match="similarities"):
        voxdecode.fit_models(results[0].matrix, {"m": np.exp(-models["right"])})


def test_one_order_gives_distances_but_no_test():
    x, rows = np.random.default_rng(6).standard_normal((24, 9)), np.arange(24)
    result = voxdecode.distances(x, rows % 4, rows // 4, onsets=rows % 4)
    assert result.matrix.notna().all(axis=None) and np.isnan(result.p)
    assert result.finding.status == "confounded"


@pytest.mark.parametrize(("conditions", "is_tested"), [(3, False), (4, True)])
def test_one_subject_is_tested_only_with_enough_conditions_to_shuffle(conditions, is_tested):
    model = pdist(np.random.default_rng(0).standard_normal((conditions, 3)))
    [p] = tables(model[None, None], true=model)[2]["p_corrected"]
    assert p <= 0.06 if is_tested else np.isnan(p)
