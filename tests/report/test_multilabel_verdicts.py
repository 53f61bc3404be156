"""Which split decides, and what is said, for the small designs that one lab brings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.designs import design_of

from voxdecode.across.folds import make_folds
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.nested import Training
from voxdecode.across.shuffles import permutations
from voxdecode.config.resolve import resolve
from voxdecode.data.features import Features
from voxdecode.inference.multilabel import tables
from voxdecode.inference.multilabel.agreement import agreement
from voxdecode.inference.multilabel.prospects import prospect
from voxdecode.inference.multilabel.results import ModelResult, SplitResult
from voxdecode.patterns.feature_matrix import write_features
from voxdecode.report.multilabel.notices import notices
from voxdecode.report.multilabel.results import Results
from voxdecode.report.multilabel.verdicts import verdict
from voxdecode.tidy import write_tidy


def results_of(folder, truth, n_contrasts, splits, subjects=10, maps=None, prefix="L", **columns):
    """Ridge's results. By default each contrast has a strong pattern, unrelated to its labels."""
    rows, rng = pd.DataFrame({"id": range(len(truth)), **columns}), np.random.default_rng(0)
    rows = rows.assign(
        contrast=rows["id"] % n_contrasts, subject=rows["id"] * subjects // len(rows)
    )
    design, made, prospects = design_of(rows, pd.DataFrame(truth).add_prefix(prefix)), [], []
    if maps is None:
        maps = rng.standard_normal((len(rows), 40))
        maps += maps[rows["contrast"]] * 2
    gram = maps @ maps.T
    for split in splits:
        folds, shuffles = make_folds(design, split, 0), permutations(design, split, 0, range(39))
        validation = CrossValidation("ridge", gram, design, split, folds, Training(), 0)
        fit, null = validation.held_out(range(len(folds))), validation.null(range(39))
        ridge = {"ridge": ModelResult(fit["scores"], fit["C"], fit["scrambled"][0], null)}
        made.append(tables.tidy_tables(SplitResult(split, design, folds, shuffles, ridge, 0)))
        prospects.append(prospect(design, split, folds, "auc", 0))
    for name in made[0]:
        write_tidy(pd.concat(table[name] for table in made), folder / f"{name}.tsv")
    write_tidy(tables.tests(prospects, agreement(design, gram, 0)), folder / "tests.tsv")
    write_tidy(tables.samples(design), folder / "samples.tsv")
    write_tidy(rows[["id"]], folder / "coverage.tsv")
    (folder / "work").mkdir()
    Features.numbered(40).save(folder / "work/space.npz")
    design.save(folder / "work/design.npz")
    write_features(maps, 40, folder / "work/x.npy", "x").save(folder / "work/coverage.npz")
    keys = {"name": "a", "kind": "multilabel", "models": "ridge", "permutations": 39}
    (settings,) = resolve({"analyses": [keys | {"splits": splits}]})["analyses"]
    return Results.load(replace(settings, folder=folder))


@pytest.mark.parametrize("labels", [np.eye(2), np.eye(8), np.arange(8)[:, None] < 4])
def test_subjects_decide_when_contrasts_are_too_few_to_pass(tmp_path, labels):
    results = results_of(tmp_path, np.tile(labels, (10, 1)), len(labels), ["subject", "contrast"])
    found = verdict(results, "ridge")
    assert found.outcome == "yes" and results.shown == ["subject"]
    assert found.headline.startswith("Known contrasts are recognised in new people: 'L")
    assert "cannot show that a process is decoded" in found.detail
    assert any("cannot test whether processes are decoded" in text for text in notices(results))


def test_a_strict_split_that_can_decide_does_so_even_if_it_fails(tmp_path):
    truth = np.tile(np.random.default_rng(0).random((12, 3)) < 0.5, (10, 1))
    found = verdict(results_of(tmp_path, truth, 12, ["subject", "contrast"]), "ridge")
    assert found.headline.startswith("No evidence that processes are decoded")


def test_labels_per_sample_make_no_claim_about_contrasts(tmp_path):
    truth = np.tile(np.eye(2), (20, 1))
    maps = np.random.default_rng(0).standard_normal((40, 40)) + truth[:, :1]
    found = verdict(results_of(tmp_path, truth, 1, ["subject"], maps=maps), "ridge")
    assert found.headline == "Labels are predicted in new people: 'L0' and 'L1'"


def test_a_condition_that_is_only_noisier_is_not_decoded(tmp_path):
    truth = np.tile(np.eye(2), (20, 1))
    maps = 1 + np.random.default_rng(0).standard_normal((40, 40)) * (0.3 + 2 * truth[:, :1])
    found = verdict(results_of(tmp_path, truth, 2, ["subject"], 20, maps), "ridge")
    assert found.outcome == "no" and "people do not agree" in found.detail


def test_labels_that_follow_the_sites_are_confounded(tmp_path):
    truth = np.tile(np.eye(2), (10, 1))
    found = verdict(results_of(tmp_path, truth, 2, ["subject"], 20, site=truth[:, 0]), "ridge")
    assert (found.outcome, found.headline) == ("caution", "Confounded with site")


def test_one_persons_contrasts_get_no_verdict(tmp_path):
    truth = np.arange(12)[:, None] < 6
    found = verdict(results_of(tmp_path, truth, 12, ["contrast"], subjects=1), "ridge")
    assert found.headline == "No verdict, as the same people are trained and tested on"
    assert "share their noise" in found.detail


def test_maps_without_subjects_are_told_how_to_get_a_verdict(tmp_path):
    results = results_of(tmp_path, np.tile(np.eye(2), (6, 1)), 2, ["contrast"], subjects=12)
    found = verdict(results, "ridge")
    assert (
        found.headline.startswith("No verdict, as ") and "give each map's 'subject'" in found.detail
    )


def test_labels_that_are_numbers_stay_names(tmp_path):
    results = results_of(tmp_path, np.tile(np.eye(2), (10, 1)), 2, ["subject"], prefix="0")
    (notice,) = notices(results)
    assert "kind: classification" in notice
    assert set(results.samples["labels"]) == {"00", "01"}
