"""The ROI rules, run by Snakemake."""

import pytest
import yaml
from support.bids import ROIS, write_betas
from support.workflow import jobs_run, run_workflow

from voxdecode.tidy import read_tidy

REFERENCE = {"left": [0.4985, 0.6845, 0.9583], "right": [0.5342, 0.7946, 0.9702]}


def test_haxby_slice_runs_as_configured(shared, tmp_path):
    text = (shared / "configs" / "haxby-slice.yaml").read_text().replace("../shared", str(shared))
    analysis = yaml.safe_load(text)["analyses"][0] | {"draws": 2, "permutations": 100}
    run_workflow(tmp_path, [analysis])
    folder = tmp_path / "results" / "haxby-slice"
    accuracy = read_tidy(folder / "accuracy.tsv")
    assert sorted(set(accuracy["n_voxels"])) == list(range(26, 261, 26))
    for roi, whole in accuracy.query("n_voxels == 260").groupby("roi"):
        assert list(whole["accuracy"]) == pytest.approx(REFERENCE[roi], abs=0.007)
    tests = read_tidy(folder / "inference.tsv").query("test == 'block_permutation'")
    assert list(tests["p"]) == pytest.approx([1 / 101] * 6)
    audit = read_tidy(folder / "audit.tsv").query("categories == '8-way'").set_index("confound")
    assert audit.loc["position", "p"] < 0.05
    figures = {path.stem for path in (folder / "figures").glob("*.pdf")}
    assert {"rois", "accuracy", "sweep_8-way", "confusion_2-way"} <= figures


def test_betas_under_the_defaults_and_a_variant_that_reruns_nothing(tmp_path):
    betas = write_betas(tmp_path / "betas", subjects=["ann"])
    given = {"name": "x", "kind": "roi", "betas": betas, "rois": ROIS[:1]}
    given |= {"draws": 1, "permutations": 50}
    run_workflow(tmp_path, [given])
    folder = tmp_path / "results" / "x"
    assert "target: Decoded in this subject" in (folder / "report.html").read_text()

    done = run_workflow(tmp_path, [given | {"variants": {"selection": [0.5]}}])
    rules = ("roi_null", "roi_variants", "roi_report", "index", "all")
    assert jobs_run(done) == dict.fromkeys(rules, 1)
    assert read_tidy(folder / "variants.tsv")["p"].item() < 0.05
    assert "best 50% of voxels" in (folder / "report.html").read_text()
