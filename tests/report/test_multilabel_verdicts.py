"""Which split decides, for the small designs that one lab brings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.designs import design_of

from voxdecode.across.folds import TEST, make_folds
from voxdecode.across.multilabel.scoring import defined_mean, fold_scores
from voxdecode.across.shuffles import permutations
from voxdecode.config.resolve import resolve
from voxdecode.inference.multilabel.results import ModelResult, SplitResult
from voxdecode.inference.multilabel.tables import samples, tidy_tables
from voxdecode.report.multilabel.results import Results
from voxdecode.report.multilabel.verdicts import notices, verdict
from voxdecode.tidy import write_tidy


def results_of(folder, truth, n_contrasts, splits, subjects=10, prefix="L"):
    """The results of a decoder that is right with subjects held out, and else guesses."""
    rows = pd.DataFrame({"id": range(len(truth)), "study": "all"})
    rows = rows.assign(
        contrast=rows["id"] % n_contrasts, subject=rows["id"] * subjects // len(rows)
    )
    design, tables = design_of(rows, pd.DataFrame(truth).add_prefix(prefix)), []
    for split in splits:
        folds, shuffles = make_folds(design, split, 0), permutations(design, split, 0, range(39))
        scores = (design.truth - 0.5) * (split == "subject")
        null = [
            defined_mean(np.array([fold_scores(shuffled[t], scores[t]) for t in folds == TEST]), 0)
            for shuffled in design.truth[shuffles]
        ]
        ridge = ModelResult(scores, scores, np.nan * null[0], np.array(null))
        tables.append(tidy_tables(SplitResult(split, design, folds, shuffles, {"ridge": ridge}, 0)))
    for name in tables[0]:
        write_tidy(pd.concat(table[name] for table in tables), folder / f"{name}.tsv")
    write_tidy(samples(design), folder / "samples.tsv")
    write_tidy(rows[["id"]].assign(coverage=1), folder / "coverage.tsv")
    keys = {"name": "a", "kind": "multilabel", "models": "ridge", "permutations": 39}
    (settings,) = resolve({"analyses": [keys | {"splits": splits}]})["analyses"]
    return Results.load(replace(settings, folder=folder))


@pytest.mark.parametrize("n_contrasts", [2, 8])
def test_subjects_decide_when_each_contrast_has_its_own_label(tmp_path, n_contrasts):
    truth = np.tile(np.eye(n_contrasts), (10, 1))
    results = results_of(tmp_path, truth, n_contrasts, ["subject", "contrast"])
    found = verdict(results, "ridge")
    assert found.headline == "Known contrasts are recognised in new people"
    assert "cannot show that a process is decoded" in found.detail
    assert any("cannot test whether processes are decoded" in text for text in notices(results))


def test_a_strict_split_that_can_decide_does_so_even_if_it_fails(tmp_path):
    truth = np.tile(np.random.default_rng(0).random((12, 3)) < 0.5, (10, 1))
    found = verdict(results_of(tmp_path, truth, 12, ["subject", "contrast"]), "ridge")
    assert found.headline.startswith("No evidence that processes are decoded")


def test_labels_per_sample_make_no_claim_about_contrasts(tmp_path):
    truth = np.tile(np.eye(2), (20, 1))
    found = verdict(results_of(tmp_path, truth, 1, ["subject"]), "ridge")
    assert found.headline == "Labels are predicted in new people"


def test_maps_without_subjects_are_told_how_to_get_a_verdict(tmp_path):
    results = results_of(tmp_path, np.tile(np.eye(2), (6, 1)), 2, ["contrast"], subjects=12)
    found = verdict(results, "ridge")
    assert found.headline == "No verdict" and "Give each map's `subject`" in found.detail


def test_labels_that_are_numbers_stay_names(tmp_path):
    results = results_of(tmp_path, np.tile(np.eye(2), (10, 1)), 2, ["subject"], prefix="0")
    assert not list(notices(results))
    assert set(results.samples["labels"]) == {"00", "01"}
