"""config/papers.yaml, against a mirror of simulated images."""

import pytest
import yaml
from support.archives import COARSE
from support.mirror import mirror_haxby, mirror_openfmri
from support.workflow import ROOT, run_workflow

from voxdecode.inputs.bold.runs import read_runs
from voxdecode.tidy import read_tidy

PAPERS = yaml.safe_load((ROOT / "config" / "papers.yaml").read_bytes())["analyses"]
# Haxby's subjects, the voxel maps' shape, and the keys that each kind of analysis overrides.
SIZES = {
    "reduced": (
        ["5", "6"],
        COARSE,
        {"multilabel": {"permutations": 5}, "roi": {"permutations": 100, "draws": 2}},
    ),
    "full": (list("123456"), (53, 63, 46), {"multilabel": {}, "roi": {}}),
}


def test_the_papers_are_planned_without_any_download(tmp_path):
    done = run_workflow(tmp_path, PAPERS, "--dry-run", "--quiet", "rules", mirror="nowhere")
    jobs = dict(line.split() for line in done.stdout.splitlines() if line.startswith("fetch_"))
    assert jobs == {
        "fetch_haxby": "6",
        "fetch_neurosynth": "1",
        "fetch_openfmri_components": "2",
        "fetch_openfmri_maps": "1",
    }


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES)
def test_both_papers_run_from_a_mirror(shared, tmp_path, size):
    subjects, shape, keys = SIZES[size]
    mirror_openfmri(shared, tmp_path / "mirror", shape)
    (tmp_path / "mirror/neurosynth").symlink_to(shared / "data/neurosynth")
    manifest = mirror_haxby(shared, tmp_path / "mirror", subjects)
    keys = keys | {"roi": keys["roi"] | {"subjects": subjects, "manifest": str(manifest)}}
    analyses = [analysis | keys[analysis["kind"]] | {"simulated": True} for analysis in PAPERS]
    cores = 2 if size == "full" else 1
    run_workflow(tmp_path, analyses, cores=cores, cache="cache", mirror="mirror")
    check_results(tmp_path / "results", subjects)


def check_results(results, subjects):
    for analysis in PAPERS:
        assert "simulated" in (results / analysis["name"] / "report.html").read_text().lower()
    for name in ("koyejo2013", "koyejo2013-voxels"):
        f1 = read_tidy(results / name / "scores.tsv").query("metric == 'f1'").set_index("model")
        assert f1["mean"]["logistic"] > f1["mean"]["popularity"] + 0.1

    work = results / "zhang2017" / "work"
    kept = read_tidy(results / "zhang2017" / "counts.tsv").groupby("subject")["kept"].sum()
    for subject in subjects:
        assert kept[subject] == (616 if subject == "5" else 672)
        has_t1 = read_runs(work / "runs" / f"{subject}.json")[0].anatomy is not None
        assert has_t1 == (subject != "6")
    accuracy = read_tidy(results / "zhang2017" / "accuracy.tsv").query("categories == '8-way'")
    whole = accuracy.sort_values("n_voxels").groupby(["roi", "subject"])["accuracy"].last()
    assert len(whole["OTC"]) == len(subjects)
    assert whole["OTC"].min() > 0.5
    assert whole.drop("OTC").max() < 0.2
