"""The multilabel analysis as a user runs it, checked against its own files and scikit-learn."""

import json

import numpy as np
import pytest
import yaml
from sklearn.metrics import roc_auc_score
from support.designs import random_design, write_study
from support.workflow import ROOT, run_workflow

from voxdecode.tidy import read_tidy


def wide(predictions, column, ids):
    return predictions.pivot(index="id", columns="label", values=column).loc[ids].to_numpy()


def test_openfmri_files_reproduce_under_scikit_learn(tmp_path, shared, reference):
    oracle = reference("multilabel")
    analysis = yaml.safe_load((shared / "configs/openfmri.yaml").read_text())["analyses"][0]
    files = {key: str(ROOT / analysis[key]) for key in ("samples", "labels", "features")}
    run_workflow(tmp_path, [analysis | files | {"models": ["ridge"], "permutations": 3}])
    folder = tmp_path / "results/openfmri"
    samples, gram, labels = oracle.load(shared / "data/openfmri")
    folds = read_tidy(folder / "folds.tsv").pivot(index="outer", columns="id", values="inner")
    folds, truth = folds[samples["id"]].to_numpy(), labels.to_numpy()

    def cross_validate(truth):
        for fold in folds:
            test, inner = np.flatnonzero(fold < 0), [np.flatnonzero(fold == k) for k in range(5)]
            yield test, *oracle.outer_fold("ridge", gram, truth, test, inner)

    predictions, aucs = read_tidy(folder / "predictions.tsv"), []
    for test, chosen, scores in cross_validate(truth):
        assert wide(predictions, "score", samples["id"][test]) == pytest.approx(scores, abs=1e-6)
        assert wide(predictions, "C", samples["id"][test]) == pytest.approx(chosen)
        aucs.append(roc_auc_score(truth[test], scores))
    assert read_tidy(folder / "scores.tsv")["mean"].iloc[-1] == pytest.approx(np.mean(aucs))

    shuffled = truth[np.load(folder / "permutations_image.npy")[2]]
    f1 = [oracle.metrics(shuffled[t], s > 0)["f1"] for t, _, s in cross_validate(shuffled)]
    null = read_tidy(folder / "null.tsv").set_index(["permutation", "metric"])["value"]
    assert null[2, "f1"] == pytest.approx(np.mean(f1))

    report = (folder / "report.html").read_text()
    assert all(text in report for text in ("Ridge*, published", "model-labelled", "No verdict"))


def test_few_groups_are_used_and_named_and_get_no_verdict(tmp_path):
    analysis = write_study(tmp_path, random_design(1, studies=2), signal=3)
    run_workflow(
        tmp_path, [analysis | {"models": ["ridge"], "splits": ["study"], "permutations": 30}]
    )
    assert set(read_tidy(tmp_path / "results/a/folds.tsv")["outer"]) == {0, 1}
    (verdict,) = json.loads((tmp_path / "results/a/summary.json").read_text())["verdicts"]
    assert verdict["headline"] == "No verdict"
    assert "With studies held out" in verdict["detail"]
