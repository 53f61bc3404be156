import argparse
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import bids
from support.maps import Lab, save

from voxdecode.commands import init
from voxdecode.errors import InputError
from voxdecode.inputs.tables import read_table
from voxdecode.plan import make_plan


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drafted(folder):
    """Run init, and return what it wrote with the survey of that config."""
    init.main(argparse.Namespace(folder=Path(folder), output=Path("voxdecode.yaml")))
    config = yaml.safe_load(Path("voxdecode.yaml").read_bytes())
    (survey,) = make_plan(config).surveys.values()
    return config["analyses"][0], survey


def test_tables_are_found_by_their_columns():
    folder = Path("our: données #1")
    Lab(folder).analysis()
    (folder / "samples.tsv").rename(folder / "list.csv")
    (folder / "labels.tsv").rename(folder / "processes.tsv")
    written, survey = drafted(folder)
    assert written["samples"] == f"{folder}/list.csv"
    assert written["labels"] == f"{folder}/processes.tsv"
    assert (survey.n_samples, survey.n_voxels) == (12, 60)


@pytest.mark.parametrize(
    ("wanted", "other", "contrasts"),
    [
        ("sub-{s}/sub-{s}_contrast-{c}_stat-z_statmap", "sub-{s}/sub-{s}_{c}_stat-t", ["1", "2"]),
        ("Subj{s}/spmT_000{c}", "Subj{s}/con_000{c}", ["0001", "0002"]),
        ("s{s}.feat/stats/zstat{c}", "s{s}.feat/stats/varcope{c}", ["zstat1", "zstat2"]),
        ("task{c}_sub{s}", "sub{s}_mask{c}", ["task1", "task2"]),
    ],
)
def test_maps_alone_are_tabled_from_their_names(wanted, other, contrasts):
    for name in (wanted, other):
        for subject in ("01", "02", "03"):
            for contrast in "12":
                save(Path("maps", name.format(s=subject, c=contrast) + ".nii"), np.ones((5, 5, 5)))
    written, survey = drafted("maps")
    samples = read_table(written["samples"])
    assert sorted(zip(samples["subject"], samples["contrast"], strict=True)) == [
        (subject, contrast) for subject in ("01", "02", "03") for contrast in contrasts
    ]
    assert (written["kind"], written["target"]) == ("classification", "contrast")
    assert survey.n_groups["subject"] == 3


@pytest.mark.parametrize(
    ("column", "cells", "kind"),
    [("group", ["patient", "control"] * 4, "classification"), ("iq", range(90, 98), "regression")],
)
def test_one_map_each_is_joined_to_the_participants(column, cells, kind):
    lines = [f"participant_id\tage\t{column}"]
    for subject, cell in enumerate(cells):
        save(Path(f"maps/sub-0{subject}_zstat.nii"), np.ones((5, 5, 5)))
        lines.insert(1, f"sub-0{subject}\t{20 + subject}\t{cell}")
    save(Path("maps/sub-09_zstat.nii"), np.ones((5, 5, 5)))
    Path("maps/participants.tsv").write_text("\n".join(lines))
    written, survey = drafted("maps")
    assert (written["kind"], written["target"], written["covariates"]) == (kind, column, ["age"])
    assert read_table(written["samples"])[column] == [*map(str, cells), "n/a"]
    assert survey.n_samples == 8


@pytest.mark.parametrize(("name", "target"), [("abide", "diagnosis"), ("hcp", "condition")])
def test_tables_of_features_are_drafted_as_a_classification(shared, name, target):
    written, _ = drafted(shared / "data" / name)
    assert (written["kind"], written["target"]) == ("classification", target)


def test_every_image_is_accounted_for():
    for subject in range(1, 4):
        for name in ("a/sub-0{}_go_zstat", "a/sub-0{}_go_cope", "b/s1{}_stop_unthresholded"):
            save(Path("maps", name.format(subject) + ".nii"), np.ones((5, 5, 5)))
        save(Path(f"maps/b/s1{subject}_more.nii.gz"), np.ones((5, 5, 5, 2)))
    save(Path("maps/template.nii"), np.ones((5, 5, 5)))
    written, survey = drafted("maps")
    assert survey.n_samples == 12
    assert read_table(written["samples"])["volume"].count("1") == 3
    text = Path("voxdecode.yaml").read_text()
    assert "lists 9 of the 13 images" in text
    assert "then the effect): 3 (maps/a/sub-01_go_cope.nii," in text
    assert "no subject in the path: 1 (maps/template.nii)" in text


@pytest.mark.parametrize(
    ("times", "chosen"), [((0.012, 0.02, 0.031), "3"), ((), "2"), ((0.012, 0.03, 0.05), "none")]
)
def test_the_echo_with_most_contrast_is_chosen(times, chosen):
    bids.write_bids(Path("study"), n_runs=2)
    for path in list(Path("study").glob("sub-01/func/*.nii.gz")):
        for echo in "123":
            Path(str(path).replace("_bold", f"_echo-{echo}_bold")).write_bytes(path.read_bytes())
        if chosen != "none":
            path.unlink()
    for echo, time in enumerate(times, 1):
        Path(f"study/task-objects_echo-{echo}_bold.json").write_text(f'{{"EchoTime": {time}}}')
    assert drafted("study")[0]["entities"] == {"echo": chosen}


@pytest.mark.parametrize("raw", ["rawbids", "sourcedata/raw"])
def test_a_study_folder(raw):
    Path(bids.write_fmriprep(Path("study", raw), n_runs=2)).parent.rename("study/derivatives")
    written, survey = drafted("study")
    assert "preprocess" not in written
    assert any("desc-preproc" in path for path in survey.subjects["01"])


def test_real_features(shared):
    written, survey = drafted(shared / "data/openfmri")
    assert written["features"].endswith("features.npy")
    assert (survey.n_samples, survey.splits) == (443, ["subject", "contrast", "study"])


def test_real_runs_with_masks(shared):
    written, survey = drafted(shared / "data/haxby-slice")
    assert [roi["name"] for roi in written["rois"]] == ["left", "right", "slice"]
    assert (written["preprocess"], list(survey.subjects)) == (False, ["1"])


def test_raw_heads_are_preprocessed():
    for run in (1, 2):
        stem = f"raw/sub-01/func/sub-01_task-a_run-{run}"
        values = np.ones((20, 24, 20, 30))
        bids.save_image(Path(f"{stem}_bold.nii"), values, np.diag([7, 7, 7, 1]), "scanner", tr=2)
        events = {"onset": [0, 20], "duration": 12, "trial_type": ["a", "b"]}
        bids.save_table(Path(f"{stem}_events.tsv"), events)
    written, _ = drafted("raw")
    assert written["preprocess"]
    assert [roi["role"] for roi in written["rois"]] == ["target", "control"]


@pytest.mark.parametrize("folder", ["study", "study/derivatives/fmriprep"])
def test_one_task_and_the_mni_space_are_chosen_from_fmriprep(folder):
    bids.write_bids(Path("study"), task="other", n_runs=1)
    bids.write_fmriprep(Path("study"), spaces=("T1w", bids.MNI), n_runs=2)
    written, survey = drafted(folder)
    assert (written["task"], written["space"]) == ("objects", bids.MNI)
    assert "# or other" in Path("voxdecode.yaml").read_text()
    assert any("desc-preproc" in path for path in survey.subjects["01"])


def test_betas():
    bids.write_betas(Path("spm"))
    written, survey = drafted("spm")
    assert (written["betas"], survey.n_samples) == ("spm/betas.tsv", 12)


def test_each_subjects_masks_are_found_and_a_graded_one_is_named():
    bids.write_betas(Path("spm"), subjects=("01", "02"))
    for subject in ("01", "02"):
        bids.save_image(Path(f"spm/rois/sub-{subject}_ffa.nii"), bids.sphere(bids.TARGET))
    bids.save_image(Path("spm/rois/v1.nii"), np.random.default_rng(0).random(bids.SHAPE))
    (roi,) = drafted("spm")[0]["rois"]
    assert (roi["name"], roi["mask"]) == ("ffa", "spm/rois/sub-{subject}_ffa.nii")
    assert "Not used: spm/rois/v1.nii: this is a graded map" in Path("voxdecode.yaml").read_text()


def test_nothing_is_overwritten():
    Lab(Path("lab"))
    Path("voxdecode_labels.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"voxdecode_labels\.tsv exists"):
        drafted("lab")
    assert Path("voxdecode_labels.tsv").read_text() == "mine"
    assert not Path("voxdecode.yaml").exists()


def test_faulty_data_get_a_config_and_their_problems():
    lab = Lab(Path("lab"))
    del lab.labels[0]
    lab.analysis()
    with pytest.raises(InputError, match=r"does not run yet.*'go' is missing"):
        drafted("lab")
    assert Path("voxdecode.yaml").exists()


def test_a_folder_without_data():
    with pytest.raises(InputError, match="it holds no BIDS runs"):
        drafted(".")
