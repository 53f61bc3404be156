"""patterns.smk, run as users run it."""

import numpy as np
from support.bids import ROIS, write_betas
from support.workflow import run_workflow

from benchmarks.baselines.regions import read_patterns
from voxdecode.data.dataset import Dataset
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.tidy import read_tidy


def test_patterns_equal_the_baseline(tmp_path, haxby_slice):
    masks = {side: haxby_slice / f"derivatives/masks/{side}.nii.gz" for side in ("right", "left")}
    haxby = {"name": "haxby-slice", "kind": "roi", "preset": "zhang2017", "preprocess": False}
    haxby |= {
        "bids": str(haxby_slice),
        "rois": [{"name": n, "mask": str(m)} for n, m in masks.items()],
    }
    work = "results/haxby-slice/work"
    run_workflow(tmp_path, [haxby], f"{work}/regions/1/rois1.npz")
    members = Neighbourhoods.load(tmp_path / work / "regions/1/rois1.npz")
    for roi, columns in zip(haxby["rois"], members, strict=False):
        patterns = Dataset.load(tmp_path / work / "patterns/1.npz", columns)
        values, conditions, runs = read_patterns(haxby["bids"], roi["mask"])
        np.testing.assert_allclose(patterns.values, values, atol=1e-6)
        np.testing.assert_array_equal(patterns.samples.conditions, conditions)
        np.testing.assert_array_equal(patterns.samples.runs, runs)
        np.testing.assert_array_equal(patterns.samples.blocks, np.arange(672) // 7)


def test_adding_a_subject_to_the_betas_keeps_the_others(tmp_path):
    write_betas(tmp_path)
    analyses = [{"name": "own", "kind": "roi", "betas": "betas.tsv", "rois": ROIS}]
    target = "results/own/work/regions/01/rois1.tsv"
    run_workflow(tmp_path, analyses, target)
    facts = read_tidy(tmp_path / target).iloc[0]
    assert (facts["subject"], facts["n_voxels"]) == ("01", 57) and facts["grey_matter"] > 0.5

    write_betas(tmp_path / "new", subjects=["02"])
    rows = (tmp_path / "new/betas.tsv").read_text().splitlines(keepends=True)[1:]
    with (tmp_path / "betas.tsv").open("a") as table:
        table.writelines(f"new/{row}" for row in rows)
    assert "Nothing to be done" in run_workflow(tmp_path, analyses, target, "--dry-run").stdout
