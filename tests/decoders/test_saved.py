"""Version 1 saved the fixtures, from `labelled_maps(n=24, labels=3, features=8, signal=1)`."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from support.label_sets import labelled_maps

from voxdecode import MultilabelDecoder, load_decoder
from voxdecode.across.decoders import predictors
from voxdecode.across.decoders.final import fit_predictor, tuning_folds
from voxdecode.across.multilabel.nested import Training, fit_outer_fold
from voxdecode.errors import InputError

FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1_SCORES = {
    "joint": [-0.9054957, -7.2474197, 6.1554442],
    "ridge": [-1.2356869, -1.946418, 1.3784427],
}


@pytest.mark.parametrize("model", VERSION_1_SCORES)
def test_a_version_1_file_always_opens_and_scores_the_same(model):
    decoder = load_decoder(FIXTURES / f"version1_{model}.npz")
    assert decoder.labels.tolist() == ["Vision", "Émotion", "NA"]
    assert (decoder.model, decoder.simulated, len(decoder.space)) == (model, True, 8)
    scores = decoder.scores(np.arange(8.0)[None] / 2 - 2)[0]
    assert scores == pytest.approx(VERSION_1_SCORES[model], abs=1e-6)


def rewritten(tmp_path, **changes):
    np.savez(tmp_path / "decoder.npz", **dict(np.load(FIXTURES / "version1_ridge.npz")) | changes)
    return tmp_path / "decoder.npz"


def test_a_newer_version_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        load_decoder(rewritten(tmp_path, voxdecode_decoder=3))


def test_pickles_other_files_and_cut_files_are_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes((FIXTURES / "version1_joint.npz").read_bytes()[:900])
    np.save(tmp_path / "matrix.npy", np.eye(2))
    np.savez(tmp_path / "other.npz", weights=np.eye(2))
    rewritten(tmp_path, labels=np.array(["a", "b", "c"], object))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a voxdecode decoder"):
            load_decoder(path)


@pytest.mark.parametrize("scaling", ["unit", "none"])
@pytest.mark.parametrize("model", ["joint", "hybrid", "ridge", "logistic", "svm"])
def test_a_final_decoder_scores_as_the_cross_validated_model_does(model, scaling, monkeypatch):
    monkeypatch.setattr(predictors, "BLOCK_VALUES", 400)
    maps, truth, _, subjects = labelled_maps(n=60)
    gram, folds = maps.astype(float) @ maps.T, tuning_folds(subjects[:50].astype(str), 0)
    predictor = fit_predictor(
        model, maps[:50], gram[:50, :50], truth[:50], folds, Training(scaling)
    )
    inner = np.pad(folds, (0, 10), constant_values=-1)
    fit = fit_outer_fold(model, gram, truth[None], inner, Training(scaling), [])
    assert predictor.scores(maps[50:]) == pytest.approx(fit.scores[0], abs=1e-5)


def test_tuning_folds_keep_subjects_whole_unless_there_is_only_one():
    folds = tuning_folds(np.repeat(list("abcdefg"), 3), 0).reshape(7, 3)
    assert (folds == folds[:, :1]).all() and len(np.unique(folds)) == 5
    assert len(np.unique(tuning_folds(np.full(9, "a"), 0))) == 5


def test_joints_weights_are_those_of_its_central_ridge():
    maps, truth, *_ = labelled_maps(n=40)
    decoder = MultilabelDecoder().fit(maps, truth)
    unit = maps / np.linalg.norm(maps.astype(float), axis=1, keepdims=True)
    oracle = Ridge(decoder.predictor_.whitener.ridges[1]).fit(unit, truth)
    assert decoder.coef_ == pytest.approx(oracle.coef_, abs=1e-6)


def test_a_voxel_that_only_cancels_noise_has_a_weight_but_no_pattern():
    rng = np.random.default_rng(0)
    truth, noise = rng.random((2000, 1)) < 0.5, rng.standard_normal((2000, 1))
    maps = np.hstack([truth + noise, noise])
    predictor = predictors.LinearPredictor(
        Ridge(1).fit(maps, truth).coef_.reshape(1, 2), np.zeros(1), False
    )
    assert predictor.weights[0] == pytest.approx([1, -1], abs=0.01)
    assert predictors.activation_patterns(predictor, maps)[0] == pytest.approx([0.5, 0], abs=0.06)
