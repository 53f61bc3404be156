"""Run the examples of docs/your-data.md as they are printed, on tiny data."""

import json
import re
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import yaml
from support import bids, heads
from support.archives import image_entry, map_bytes
from support.maps import SHAPE, Lab, save
from support.workflow import ROOT, run_workflow

from voxdecode.config.schema import load_schema
from voxdecode.inputs import limits
from voxdecode.inputs.tables import read_table
from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("your_data")

PAGE = (ROOT / "docs" / "your-data.md").read_text(encoding="utf-8")
EXAMPLES = {
    analysis["name"]: analysis
    for block in re.findall(r"```yaml\n(.*?)```", PAGE, re.S)
    for analysis in yaml.safe_load(block)["analyses"]
}
QUICK = {
    "multilabel": {"permutations": 3, "models": ["ridge"], "splits": ["subject"]},
    "roi": {"permutations": 3, "draws": 1, "fractions": [1.0]},
}
RESULT = {"multilabel": "scores.tsv", "roi": "accuracy.tsv"}


def write_maps(study, mirror):
    """Each map is its contrast's pattern, and a little noise."""
    samples, rng = read_table(study / "samples.tsv"), np.random.default_rng(0)
    Lab(study)  # for its mask
    patterns = {name: rng.standard_normal(SHAPE) for name in samples["contrast"]}
    volumes = [patterns[name] + rng.normal(0, 0.1, SHAPE) for name in samples["contrast"]]
    np.save(study / "features.npy", np.reshape(volumes, (len(samples), -1)))
    mirror.mkdir(parents=True)
    images = []
    for row, volume in enumerate(volumes):
        save(Path(samples.paths("path")[row]), volume)
        content = map_bytes(volume, SHAPE)
        (mirror / f"{row}.nii.gz").write_bytes(content)
        fields = {
            "contrast_definition": samples["contrast"][row],
            "subject": samples["subject"][row],
        }
        images.append(image_entry("http://127.0.0.1", 1234, row, content) | fields)
    (mirror / "images.json").write_text(json.dumps(images))


def write_runs(folder):
    bids.write_fmriprep(folder / "faces", spaces=(bids.MNI, "T1w"), subjects=("01", "02"))
    bids.write_bids(folder / "trials", design="events", conditions=("face", "house"))
    bids.write_betas(folder / "spm", n_runs=2, conditions=("face", "house"))
    target = bids.sphere(bids.TARGET)
    masks = {"ventricle": bids.sphere(bids.CONTROL), "sub-01_ffa": target, "sub-02_ffa": target}
    masks["atlas"] = target * (1 + np.indices(bids.SHAPE)[0] % 2) + 3 * masks["ventricle"]
    for name, values in masks.items():
        bids.save_image(folder / f"rois/{name}.nii.gz", values)


def write_raw(root):
    """A head in the scanner, whose blocks of 4 volumes show 2 volumes late."""
    head, grid = heads.Head(tilt=(5, 0, 3), scale=(0.92,) * 3), heads.Grid((36, 44, 34), (5, 5, 5))
    names = ["face", "house"] * 2
    shown = [None] * 2 + [name for name in names for _ in range(4)]
    spots = {name: [heads.Spot((40, -52, -18), 12, seed)] for seed, name in enumerate(names[:2])}
    for run in (1, 2):
        stem = root / f"sub-01/func/sub-01_task-faces_run-{run}"
        events = {"onset": [0, 10, 20, 30], "duration": 10, "trial_type": names}
        bids.save_table(Path(f"{stem}_events.tsv"), events)
        motion = heads.random_motion(len(shown), run)
        nib.save(head.bold(grid, motion, shown, spots, run=run), f"{stem}_bold.nii.gz")


def run(folder, names, *arguments):
    analyses = [EXAMPLES[name] | QUICK[EXAMPLES[name]["kind"]] for name in names]
    targets = [f"results/{each['name']}/{RESULT[each['kind']]}" for each in analyses]
    return run_workflow(folder, analyses, *targets, *arguments, mirror="mirror", cache="cache")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, text in re.findall(r"```[ct]sv (\S+)\n(.*?)```", PAGE, re.S):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    write_maps(folder / "study", folder / "mirror/neurovault/1234")
    write_runs(folder)
    run(folder, [name for name in EXAMPLES if name != "raw"])
    return folder / "results"


@pytest.mark.parametrize("name", ["maps", "features", "collection"])
def test_contrasts_are_recognised(results, name):
    predictions = read_tidy(results / name / "predictions.tsv")
    assert len(predictions) == 6 * 4
    assert (predictions["predicted"] == predictions["truth"]).all()


def test_labels_per_sample_reach_the_predictions(results):
    true = read_tidy(results / "ratings/predictions.tsv").query("truth == 1")
    assert sorted(true.query("label == 'fast'")["id"]) == ["1", "3", "6"]


@pytest.mark.parametrize(
    ("name", "roi"),
    [("fmriprep", "atlas"), ("fmriprep", "localiser"), ("trials", "localiser"), ("betas", "atlas")],
)
def test_planted_patterns_are_found(results, name, roi):
    accuracy = read_tidy(results / name / "accuracy.tsv").groupby("roi")["accuracy"].mean()
    assert accuracy[roi] > 0.85
    assert accuracy.get("ventricle", 0.5) < 0.7


def test_raw_runs_are_planned_for_preprocessing(tmp_path):
    write_raw(tmp_path / "raw")
    assert "rule normalise:" in run(tmp_path, ["raw"], "--dry-run").stdout


@pytest.mark.slow
def test_raw_runs_are_preprocessed(tmp_path):
    write_raw(tmp_path / "raw")
    run(tmp_path, ["raw"])
    accuracy = read_tidy(tmp_path / "results/raw/accuracy.tsv").set_index("roi")["accuracy"]
    assert accuracy["fusiform"] > 0.85


def test_the_stated_limits_are_the_real_ones():
    real = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    real.append(load_schema("analysis")["properties"]["permutations"]["maximum"])
    stated = re.findall(r"\| ([\d,]+)(?: \(.*\))? \|$", PAGE.partition("## Limits")[2], re.M)
    assert sorted(real) == sorted(int(number.replace(",", "")) for number in stated)
