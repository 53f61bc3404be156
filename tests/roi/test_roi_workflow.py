"""The ROI rules, run by Snakemake on Haxby's real slice."""

import pytest
import yaml
from support.workflow import jobs_run, run_workflow

from voxdecode.tidy import read_tidy

REFERENCE = {"left": [0.4985, 0.6845, 0.9583], "right": [0.5342, 0.7946, 0.9702]}


def test_haxby_slice_and_then_a_variant(shared, tmp_path):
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

    done = run_workflow(tmp_path, [analysis | {"variants": {"patterns": [12]}}])
    summaries = {"roi_variants": 1, "roi_report": 1, "index": 1, "all": 1}
    assert jobs_run(done) == {"roi_whole": 2, "roi_null": 2, **summaries}
    assert read_tidy(folder / "accuracy.tsv").equals(accuracy)
    fewer = read_tidy(folder / "variants.tsv").query("categories == '8-way'")
    assert fewer["accuracy"].between(0.15, 0.45).all()
