"""The offline demo finds what was planted, and nothing else."""

import json
import math
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.workflow import ROOT, run_workflow

from voxdecode.runtime.digests import Digests
from voxdecode.runtime.record import ANALYSIS_RECORD, Record
from voxdecode.sources.simulated.planted import TARGET_CENTER, TARGET_RADIUS
from voxdecode.tidy import read_tidy

DEMO = yaml.safe_load((ROOT / "config/config.yaml").read_text())["analyses"]
QUICK = {"multilabel": {"permutations": 39}, "roi": {"permutations": 100, "draws": 3}}
pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module", params=["quick", pytest.param("full", marks=pytest.mark.slow)])
def results(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    quick = [analysis | QUICK.get(analysis["kind"], {"permutations": 99}) for analysis in DEMO]
    run_workflow(folder, quick if request.param == "quick" else DEMO, cores=2)
    return folder / "results"


def verdicts(folder):
    found = json.loads((folder / "summary.json").read_text())["verdicts"]
    return {verdict["subject"]: verdict for verdict in found}


def test_planted_processes_are_decoded_in_new_studies(results):
    headlines = {verdict["headline"] for verdict in verdicts(results / "demo-maps").values()}
    assert {text.split(":")[0] for text in headlines} == {
        "Processes are decoded in new experiments"
    }
    labels = read_tidy(results / "demo-maps/label_scores.tsv").query("split == 'study'")
    assert labels["auc"].min() > 0.75
    null = read_tidy(results / "demo-maps/null.tsv").query("split == 'study' and metric == 'auc'")
    assert null["value"].mean() == pytest.approx(0.5, abs=0.04)


def test_the_papers_models_beat_their_nulls_but_get_no_verdict(results):
    scores = read_tidy(results / "demo-koyejo2013/scores.tsv").query("metric == 'auc'")
    assert set(scores.loc[scores["p"] <= 0.025, "model"]) == {"svm", "logistic", "ridge"}
    assert {v["headline"] for v in verdicts(results / "demo-koyejo2013").values()} == {
        "No verdict, as the same people are trained and tested on"
    }


def test_the_target_is_decoded_and_the_controls_stay_at_chance(results):
    headline = verdicts(results / "demo-roi")["fusiform"]["headline"]
    sets = "cat vs chair vs face vs house, face vs house"
    assert headline == f"Decoded in most people ({sets}), and beats the controls"
    tests = read_tidy(results / "demo-roi/inference.tsv").query("subject == 'group'")
    p = tests.query("test == 'block_permutation_corrected'").groupby("roi")["p"].min()
    # A sound test at 5% fires on one data set in twenty, so the controls are judged at 1%.
    assert (p < 0.01).to_dict() == {"fusiform": True, "auditory": False, "white-matter": False}
    accuracy = read_tidy(results / "demo-roi/accuracy.tsv").query("categories == '4-way'")
    curves = accuracy.groupby(["roi", "n_voxels"])["accuracy"].mean()
    assert curves["fusiform"].iloc[-1] > max(0.5, curves["fusiform"].iloc[0] + 0.1)
    assert curves.drop("fusiform").groupby("roi").mean().to_numpy() == pytest.approx(0.25, abs=0.04)


def test_the_searchlight_peaks_in_the_target(results):
    assert [v["outcome"] for v in verdicts(results / "demo-searchlight").values()] == ["yes"]
    group = read_tidy(results / "demo-searchlight/scores.tsv").query("subject == 'group'")
    assert math.dist(group[["x", "y", "z"]].iloc[0], TARGET_CENTER) <= TARGET_RADIUS


def test_the_diagnosis_and_the_score_are_found_beyond_age(results):
    for name in "demo-diagnosis", "demo-memory":
        assert [verdict["outcome"] for verdict in verdicts(results / name).values()] == ["yes"]
    scores = read_tidy(results / "demo-memory/scores.tsv")
    p = scores.query("split == 'subject' and metric == 'r'").set_index("roi")["p_corrected"]
    assert p["hippocampus"] <= 0.05 < p["precuneus"]


def test_the_tutorial_ends_as_it_says(results, tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    config, ending = (
        re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("yaml", "text")
    )
    shutil.copytree(results / "demo-roi/data", tmp_path / "results/demo-roi/data")
    (tmp_path / "voxdecode.yaml").write_text(config)
    printed = subprocess.check_output(
        [Path(sys.executable).with_name("voxdecode"), "run", "--cores", "1"],
        cwd=tmp_path,
        text=True,
    )
    assert ending in printed
    detail = verdicts(tmp_path / "results/tutorial/faces")["fusiform"]["detail"]
    assert all(figure in page for figure in re.findall(r"[\d.]+%|p [<=] [\d.]+\d", detail))


def test_every_table_and_page_says_that_it_is_simulated(results):
    files = [*results.glob("*/tables/[!.]*"), *results.glob("*/*.tsv"), *results.rglob("*.html")]
    unmarked = [path for path in files if "simulated" not in path.read_text().lower()]
    assert all(p.name == "checksums.tsv" or p.read_text().count("\n") == 1 for p in unmarked), (
        unmarked
    )
    assert len(files) > 100


def test_every_file_is_a_declared_output(results):
    """Any other would be written without a look at what is in its way."""
    for analysis in DEMO:
        folder = results / analysis["name"]
        assert not list(Record(folder / ANALYSIS_RECORD, Digests()).strangers(str(folder)))
