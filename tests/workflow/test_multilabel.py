"""The multilabel analysis as a user runs it, checked against its own files and scikit-learn."""

import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support.designs import random_design, write_study
from support.workflow import run_workflow

from benchmarks.baselines import simulate
from benchmarks.baselines.multilabel import gram_of, nested_fit, read_study
from voxdecode.tidy import read_tidy


def wide(predictions, column, ids):
    return predictions.pivot(index="id", columns="label", values=column).loc[ids].to_numpy()


@pytest.mark.parametrize("origin", ["simulated", "openfmri"])
def test_the_files_reproduce_under_scikit_learn(tmp_path, request, origin):
    if origin == "openfmri":
        data, target = request.getfixturevalue("shared") / "data/openfmri", "report.html"
    else:
        data, target = simulate.write_study(tmp_path, 0, 80, 200, 5, 8), "scores.tsv"
    analysis = {"name": "a", "kind": "multilabel", "preset": "koyejo2013", "splits": ["image"]}
    analysis |= {key: str(data / f"{key}.tsv") for key in ("samples", "labels")}
    analysis |= {"features": str(data / "features.npy"), "models": ["ridge"], "permutations": 3}
    run_workflow(tmp_path, [analysis], f"results/a/{target}")
    folder = tmp_path / "results/a"
    features, labels, samples = read_study(data)
    folds = read_tidy(folder / "folds.tsv").pivot(index="outer", columns="id", values="inner")
    folds, truth = folds[samples["id"]].to_numpy(), labels.to_numpy()

    def cross_validate(truth):
        for fold in folds:
            yield np.flatnonzero(fold < 0), *nested_fit("ridge", gram_of(features), truth, fold)

    predictions, aucs = read_tidy(folder / "predictions.tsv"), []
    for test, chosen, scores in cross_validate(truth):
        assert wide(predictions, "score", samples["id"][test]) == pytest.approx(scores, abs=1e-6)
        assert wide(predictions, "C", samples["id"][test]) == pytest.approx(chosen)
        aucs.append(roc_auc_score(truth[test], scores))
    assert read_tidy(folder / "scores.tsv")["mean"].iloc[-1] == pytest.approx(np.mean(aucs))

    shuffled = truth[np.load(folder / "permutations_image.npy")[2]]
    f1 = [f1_score(shuffled[t], s > 0, average="samples") for t, _, s in cross_validate(shuffled)]
    null = read_tidy(folder / "null.tsv").set_index(["permutation", "metric"])["value"]
    assert null[2, "f1"] == pytest.approx(np.mean(f1))

    if origin == "openfmri":
        report = (folder / "report.html").read_text()
        assert all(text in report for text in ("Ridge*, published", "model-labelled", "No verdict"))


def test_few_groups_are_used_and_named_and_get_no_verdict(tmp_path):
    analysis = write_study(tmp_path, random_design(1, studies=2), signal=3)
    run_workflow(
        tmp_path, [analysis | {"models": ["ridge"], "splits": ["study"], "permutations": 30}]
    )
    assert set(read_tidy(tmp_path / "results/a/folds.tsv")["outer"]) == {0, 1}
    (verdict,) = json.loads((tmp_path / "results/a/summary.json").read_text())["verdicts"]
    assert verdict["headline"] == "No verdict, as the design allows too few distinct relabellings"
    assert "With studies held out" in verdict["detail"]
