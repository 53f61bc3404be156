import argparse
import io
import json

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from support.people import planted
from support.workflow import run_workflow

from voxdecode import BrainClassifier, BrainRegressor, load_decoder, permutation_test
from voxdecode.commands import predict
from voxdecode.errors import InputError
from voxdecode.tidy import read_tidy

N, SHAPE, AFFINE = 60, (6, 5, 4), np.diag([3.0, 3, 3, 1])


def write_study(folder, seed):
    """Age shows in the first third of the maps, and the score in the last."""
    rng = np.random.default_rng(seed)
    folder.mkdir()
    age, site = rng.normal(size=N), np.arange(N) % 3
    table = pd.DataFrame({"id": [f"p{n}" for n in range(N)], "site": site, "age": age})
    table["score"] = age + rng.normal(size=N)
    table["group"] = np.where(rng.logistic(size=N) > site - 1, "patient", "control")
    table["scanner"] = np.array(["old", "old", "new"])[site]
    maps = 1 + rng.standard_normal((*SHAPE, N))
    maps[:2] += age
    maps[4:] += 0.6 * (table["score"] - age).to_numpy()
    nib.Nifti1Image(maps, AFFINE).to_filename(folder / "maps.nii")
    table.assign(path="maps.nii").to_csv(folder / "samples.tsv", sep="\t", index=False)
    features = pd.DataFrame(planted(table["group"], effect=1), columns=list("abcdefghijkl"))
    features.mask(rng.random((N, 12)) < 0.03).assign(id=table["id"]).iloc[
        :, :: -1 if seed else 1
    ].to_csv(folder / "features.csv", index=False, na_rep="n/a")
    return table


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prediction")
    table = write_study(folder / "data", 0)
    write_study(folder / "new", 1)
    atlas = np.broadcast_to(1 + np.arange(6)[:, None, None] // 2, SHAPE).astype("i2")
    nib.Nifti1Image(atlas, AFFINE).to_filename(folder / "atlas.nii")
    nib.Nifti1Image(np.ones(SHAPE), AFFINE).to_filename(folder / "mask.nii")
    usual = {"samples": "data/samples.tsv", "permutations": 99, "covariates": ["age"]}
    of_table = usual | {"kind": "classification", "features": "data/features.csv"}
    analyses = [
        of_table | {"name": "group", "target": "group", "models": ["auto", "ridge"]},
        of_table | {"name": "scanner", "target": "scanner", "splits": ["subject"]},
        usual
        | {
            "name": "score",
            "kind": "regression",
            "target": "score",
            "mask": "mask.nii",
            "atlas": "atlas.nii",
        },
    ]
    run_workflow(folder, analyses)
    return folder, table


def verdicts(folder, name):
    return json.loads((folder / "results" / name / "summary.json").read_text())["verdicts"]


def test_verdicts_speak_in_the_users_names(study):
    first, _ = verdicts(study[0], "group")
    assert first["outcome"] == "yes"
    assert first["headline"].startswith("Patient is told from control in new people")
    assert first["headline"].endswith("beyond age and site")
    (confounded,) = verdicts(study[0], "scanner")
    assert (confounded["outcome"], confounded["headline"][:14]) == ("caution", "Too confounded")


def test_scores_follow_from_the_predictions_and_equal_the_apis(study):
    folder, table = study
    where = "split == 'subject' and model == 'auto'"
    scores = read_tidy(folder / "results/group/scores.tsv").query(where).set_index("metric")
    predictions = read_tidy(folder / "results/group/predictions.tsv").query(where)
    assert predictions["truth"].tolist() == table["group"].tolist()
    accuracy = balanced_accuracy_score(predictions["truth"], predictions["predicted"])
    assert scores["mean"]["balanced_accuracy"] == pytest.approx(accuracy)
    X, groups = (
        np.load(folder / "results/group/work/features.npy"),
        table.assign(subject=table["id"]),
    )
    assert np.isnan(X).any()
    result = permutation_test(
        BrainClassifier(), X, table["group"], groups, covariates=["age"], permutations=99
    )
    for ours, column in (result.score, "mean"), (result.adjusted, "adjusted"), (result.p, "p"):
        assert ours.to_numpy() == pytest.approx(scores[column].to_numpy())


def test_only_the_parcel_that_holds_more_than_age_passes(study):
    results = study[0] / "results/score"
    scores = read_tidy(results / "scores.tsv").query("split == 'subject' and metric == 'r'")
    scores = scores.set_index("roi")
    assert (scores["p_corrected"] <= 0.05).to_dict() == {
        "all": True,
        "1": False,
        "2": False,
        "3": True,
    }
    assert verdicts(study[0], "score")[0]["detail"].endswith("1 of 3 regions passes: 3.")
    assert min(scores["mean"]["1"], scores["covariates"]["1"]) > 0.3
    pattern = nib.load(results / "maps/auto/score_pattern.nii.gz").get_fdata()
    assert pattern[4:].mean() > 5 * abs(pattern[:2].mean())


def test_the_estimator_is_the_saved_decoder(study):
    folder, table = study
    X = np.load(folder / "results/score/work/features.npy")
    fitted = BrainRegressor(standardize=False).fit(X, table["score"], table["id"])
    saved = load_decoder(folder / "results/score/decoders/auto.npz")
    np.testing.assert_allclose(fitted.predict(X), saved.scores(X)[:, 0], atol=1e-5)


def predicted(capsys, *words):
    parser = argparse.ArgumentParser()
    predict.add_arguments(parser)
    predict.main(parser.parse_args(list(map(str, words))))
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out), sep="\t"), err


def test_a_saved_decoder_is_tested_on_a_new_study(study, capsys, monkeypatch):
    monkeypatch.chdir(study[0])
    table, said = predicted(
        capsys, "results/score/decoders/auto.npz", "--samples", "new/samples.tsv"
    )
    assert table["truth"].corr(table["predicted"]) > 0.8
    assert "Score is predicted in these 60 people" in said
    alone, _ = predicted(capsys, "results/score/decoders/auto.npz", "new/maps.nii")
    assert alone["predicted"].to_numpy() == pytest.approx(table["predicted"].to_numpy())

    decoder = "results/group/decoders/auto.npz"  # the new table's columns are in another order
    table, said = predicted(capsys, decoder, "new/features.csv", "--samples", "new/samples.tsv")
    assert (table["truth"] == table["predicted"]).mean() > 0.8
    assert "p < 0.001, beyond age and site" in said
    unscored, said = predicted(capsys, decoder, "new/features.csv")
    assert unscored["predicted"].equals(table["predicted"])
    assert "nothing is scored" in said
    with pytest.raises(InputError, match="table of features"):
        predicted(capsys, decoder, "--samples", "new/samples.tsv")
