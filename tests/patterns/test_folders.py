"""Study folders, and fMRIPrep's older names."""

import json
import re
import shutil

import pytest
from support.bids import MNI, write_fmriprep
from support.extraction import Extraction, refusal


def make_study(root, raw):
    shutil.move(write_fmriprep(root / raw), root / "fmriprep")
    (root / "derivatives").mkdir()
    return shutil.move(root / "fmriprep", root / "derivatives/fmriprep")


def test_names_from_before_bids_had_derivatives(tmp_path):
    write_fmriprep(tmp_path)
    for path in list(tmp_path.glob("derivatives/**/sub-*.*")):
        name = re.sub(r"(_space-\w+)_desc-preproc_bold", r"_bold\1_preproc", path.name)
        name = re.sub(r"(_space-\w+)_desc-brain_mask", r"_bold\1_brainmask", name)
        path.rename(path.with_name(name.replace("desc-confounds_timeseries", "bold_confounds")))
    for keys in ({}, {"space": MNI}):
        run = Extraction(bids=tmp_path, **keys).runs[1]
        assert run.name == "sub-01_task-objects_run-02"
        assert run.bold.endswith(f"run-02_bold_space-{MNI}_preproc.nii.gz")
        assert run.brain_mask.endswith(f"run-02_bold_space-{MNI}_brainmask.nii.gz")
        assert run.confounds.endswith("run-02_bold_confounds.tsv")


@pytest.mark.parametrize("raw", ["rawbids", "sourcedata/raw"])
@pytest.mark.parametrize("relative", [False, True])
def test_a_study_is_found_from_any_of_its_folders(tmp_path, monkeypatch, raw, relative):
    derived = make_study(tmp_path, raw)
    monkeypatch.chdir(tmp_path / raw)
    up = "../" * len(raw.split("/"))
    folders = (
        (".", up, f"{up}derivatives/fmriprep") if relative else (tmp_path, tmp_path / raw, derived)
    )
    for folder in folders:
        run = Extraction(bids=folder).runs[0]
        assert (tmp_path / raw / run.bold).resolve().is_relative_to(derived)
        assert (tmp_path / raw / run.events).resolve().is_relative_to(tmp_path / raw)


def test_source_datasets_lead_both_ways(tmp_path):
    derived = make_study(tmp_path, "inputs/scans")
    assert "no events.tsv" in refusal(bids=derived)
    assert "desc-preproc" not in Extraction(bids=tmp_path / "inputs/scans").runs[0].bold
    sources = [{"URL": "https://doi.org/10.0/x"}, {"URL": "file://../../inputs/scans"}]
    (derived / "dataset_description.json").write_text(json.dumps({"SourceDatasets": sources}))
    assert Extraction(bids=derived).runs == Extraction(bids=tmp_path / "inputs/scans").runs


def test_fmriprep_is_known_by_its_description(tmp_path):
    derived = shutil.move(write_fmriprep(tmp_path), tmp_path / "derivatives/cleaned")
    (derived / "dataset_description.json").write_text('{"GeneratedBy": [{"Name": "fMRIPrep"}]}')
    assert "desc-preproc" in Extraction(bids=tmp_path).runs[0].bold


def test_subjects_that_fmriprep_lacks_are_named(tmp_path):
    shutil.rmtree(f"{write_fmriprep(tmp_path, subjects=('01', '02'))}/sub-02")
    (note,) = Extraction(bids=tmp_path).survey.notes
    assert "no such runs of 1 subject: 02" in note
