"""Finding runs in raw BIDS and in fMRIPrep's folders."""

import json
import shutil

import nibabel
import numpy as np
import pytest
from nilearn.interfaces.bids import get_bids_files
from support.bids import MNI, save_image, write_bids, write_fmriprep
from support.extraction import Extraction, assert_same, refusal


def test_fmriprep_is_found_from_either_folder_or_named(tmp_path):
    derived = write_fmriprep(tmp_path / "raw", sessions=("a", "b"), n_runs=2)
    runs = Extraction(bids=tmp_path / "raw").runs
    assert [run.bold for run in runs] == get_bids_files(derived, "bold", "nii.gz")
    assert [run.brain_mask for run in runs] == get_bids_files(derived, "mask")
    assert [run.confounds for run in runs] == get_bids_files(derived, "timeseries")
    assert [run.events for run in runs] == get_bids_files(tmp_path / "raw", "events")
    assert [run.session for run in runs] == ["a", "a", "b", "b"]
    assert Extraction(bids=derived).runs == runs

    moved = shutil.move(derived, tmp_path / "elsewhere")
    assert "set 'bids' to that one and 'derivatives'" in refusal(bids=moved)
    assert len(Extraction(bids=tmp_path / "raw", derivatives=moved, sessions="b").runs) == 2
    links = {"DatasetLinks": {"raw": str(tmp_path / "raw")}}
    (moved / "dataset_description.json").write_text(json.dumps(links))
    assert Extraction(bids=moved).runs[0].events == runs[0].events


def test_old_fmriprep_names_match_the_raw_ones(tmp_path):
    write_fmriprep(tmp_path)
    for path in list(tmp_path.glob("derivatives/**/sub-*.*")):
        name = path.name.replace("run-0", "run-").replace("timeseries", "regressors")
        path.rename(path.with_name(name))
    run = Extraction(bids=tmp_path).runs[1]
    assert run.events.endswith("run-02_events.tsv")
    assert run.confounds.endswith("run-2_desc-confounds_regressors.tsv")


def test_two_spaces_are_refused_until_one_is_chosen(tmp_path):
    write_fmriprep(tmp_path, spaces=(MNI, "T1w"))
    assert f"more than one 'space': {MNI}, T1w. Choose one, as in `space:" in refusal(bids=tmp_path)
    assert f"Did you mean '{MNI}'?" in refusal(bids=tmp_path, space="MNI152NLin2009")
    for run in Extraction(bids=tmp_path, space=MNI).runs:
        assert MNI in run.bold and MNI in run.brain_mask
    assert "preprocessed already" in refusal(
        bids=tmp_path / "derivatives/fmriprep", space=MNI, preprocess=True
    )


@pytest.mark.parametrize(
    ("entity", "fix", "keys"),
    [
        ("echo", "`entities: {echo: 1}`", {"entities": {"echo": 2}}),
        ("res", "`resolution: 1`", {"resolution": 2}),
    ],
)
def test_two_versions_of_a_scan_are_never_two_runs(study, file, clean, entity, fix, keys):
    for run in (1, 2, 3):
        file(run, "bold.nii.gz").rename(file(run, f"{entity}-2_bold.nii.gz"))
        file(run, f"{entity}-1_bold.nii.gz").touch()
    assert fix in refusal(bids=study)
    assert_same(Extraction(bids=study, **keys).patterns, clean)


def test_the_preprocessed_magnitude_image_is_preferred(study, file, clean):
    for run in (1, 2, 3):
        file(run, "bold.nii.gz").rename(file(run, "part-mag_desc-preproc_bold.nii.gz"))
        file(run, "part-phase_desc-preproc_bold.nii.gz").touch()
        file(run, "bold.nii.gz").touch()
    file(1, "bold.nii.gz").with_name("._sub-01_task-objects_run-04_bold.nii.gz").touch()
    assert_same(Extraction(bids=study).patterns, clean)


def test_tasks_are_chosen_or_pooled(study):
    save_image(study / "sub-01/func/sub-01_task-rest_bold.nii.gz", np.ones((2, 2, 2, 5)))
    assert Extraction(bids=study).analysis.task == ["objects"]
    write_bids(study, task="imagery", n_runs=2)
    assert "imagery, objects. Choose one, as in `task: imagery`" in refusal(bids=study)
    for task in ("object", ["imagery", "object"]):
        assert "Did you mean 'objects'?" in refusal(bids=study, task=task)
    crossed = {"name": "x", "conditions": ["face", "house"], "test": {"task": "imagery"}}
    patterns = Extraction(bids=study, task="objects", categories=[crossed]).patterns
    assert dict(zip(patterns.samples.runs, patterns.samples.tasks, strict=True)) == dict(
        enumerate(["imagery"] * 2 + ["objects"] * 3)
    )
    crossed["test"] = {"session": "2"}
    assert "names the session '2'" in refusal(bids=study, task="objects", categories=[crossed])


def test_subjects_may_differ_in_runs_and_sessions(tmp_path):
    write_bids(tmp_path, subjects=["01"], sessions=["a"], n_runs=2)
    write_bids(tmp_path, subjects=["1"], sessions=["a", "b"], n_runs=2)
    for subject, n_runs in (("01", 2), ("1", 4)):
        assert len(Extraction(subject, bids=tmp_path, sessions=["a", "b"]).runs) == n_runs
    assert list(Extraction(bids=tmp_path, subjects="sub-01").survey.subjects) == ["01"]
    assert "there is no subject '001'. Did you mean '01'?" in refusal(bids=tmp_path, subjects="001")


def test_the_nearest_sidecar_and_events_win(study, file):
    (study / "sub-01/sub-01_task-objects_bold.json").write_text('{"RepetitionTime": 2.1}')
    file(2, "bold.json").write_text('{"RepetitionTime": 2.2, "StartTime": 1}', "utf-8-sig")
    file(3, "events.tsv").rename(study / "task-objects_events.tsv")
    found = Extraction(bids=study)
    timing = [(run.repetition_time, run.start_time) for run in found.runs]
    assert timing == [(2.1, 0), (2.2, 1), (2.1, 0)]
    expected = [file(1, "events.tsv"), file(2, "events.tsv"), study / "task-objects_events.tsv"]
    assert [run.events for run in found.runs] == list(map(str, expected))
    assert str(file(2, "bold.json")) in found.survey.subjects["01"]


@pytest.mark.parametrize(("tr", "unit"), [(2, "sec"), (2000, "msec"), (2000, "sec"), (2e6, "usec")])
def test_the_header_gives_the_repetition_time_without_a_sidecar(study, file, tr, unit):
    (study / "task-objects_bold.json").unlink()
    path = file(1, "bold.nii.gz")
    save_image(path, nibabel.load(path).get_fdata(), tr=tr, unit=unit)
    assert Extraction(bids=study).runs[0].repetition_time == 2


def test_every_problem_is_listed_at_once(study, file):
    (study / "task-objects_bold.json").unlink()
    write_bids(study / "more", n_runs=6)
    for path in study.glob("more/sub-01/func/*run-0[456]*"):
        path.rename(study / "sub-01/func" / path.name)
    file(1, "bold.nii.gz").write_bytes(file(1, "bold.nii.gz").read_bytes()[:5000])
    file(2, "events.tsv").unlink()
    file(3, "bold.json").write_text("{RepetitionTime: 2}")
    save_image(file(4, "bold.nii.gz"), np.ones((3, 3, 3, 9)))
    save_image(file(5, "bold.nii.gz"), np.ones((3, 3, 3, 1)), tr=2)
    file(6, "events.tsv").write_text("onset\tduration\tstimulus\n1\t2\tface\n")
    lines = refusal(bids=study, exclude_runs=["run-7"]).splitlines()[1:]
    causes = ["names no run", "truncated", "no events.tsv", "not valid JSON", "Add RepetitionTime"]
    causes += ["a run is 4D", "no column 'trial_type'"]
    for run, line, cause in zip("7123456", lines, causes, strict=True):
        assert cause in line and f"run-{run}" in line.replace("run-0", "run-")


def test_runs_that_cannot_be_registered_are_refused(original):
    assert "not the size of a human head" in refusal(bids=original, preprocess=True)


def test_one_run_is_refused(study):
    assert "subject 01 has only one run" in refusal(bids=study, exclude_runs=["run-1", "run-2"])
    assert "leaves no run" in refusal(bids=study, exclude_runs=["sub-01"])


def test_a_run_that_is_there_twice_is_refused(study, file):
    nibabel.load(file(1, "bold.nii.gz")).to_filename(file(1, "bold.nii"))
    assert "is the same run" in refusal(bids=study)


def test_folders_without_runs_are_refused(study):
    assert "no such folder" in refusal(bids=study / "typo")
    assert "holds no sub-* folder" in refusal(bids=study / "sub-01")
    assert "exactly one of the keys" in refusal()
    shutil.rmtree(study / "sub-01/func")
    assert "there is no sub-*/func/*_bold.nii.gz" in refusal(bids=study)


@pytest.mark.parametrize("limit", ["MAX_SAMPLES", "MAX_PATTERN_VALUES"])
def test_limits_are_refused_from_the_headers(original, monkeypatch, limit):
    monkeypatch.setattr(f"voxdecode.inputs.limits.{limit}", 100)
    assert "108 patterns" in refusal(bids=original)
