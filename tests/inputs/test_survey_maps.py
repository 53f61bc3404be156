import gzip

import nibabel as nib
import numpy as np
import pytest
from support.maps import AFFINE, SHAPE, Lab, save
from support.workflow import run_workflow


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_clean_data_are_counted(lab):
    survey = lab.survey()
    assert (survey.problems, survey.n_samples, survey.n_voxels, survey.n_labels) == ([], 12, 60, 4)
    assert survey.images == [str(lab.path(row)) for row in range(12)]


def test_every_problem_is_listed_at_once(lab):
    lab.samples[1]["id"] = lab.samples[0]["id"]
    lab.samples[2]["subject"] = "n/a"
    lab.path(3).unlink()
    lab.samples[5]["path"] = "maps/../" + lab.samples[4]["path"]
    del lab.labels[0]
    expected = [
        "samples.tsv, line 4: 'subject' is empty",
        "samples.tsv, line 3: the id 'go_01' is a duplicate of line 2",
        "the contrast 'go' is missing",
        "rest_01.nii: there is no such file",
        "line 7: the image maps/../maps/go_02.nii is listed twice, also on line 6",
    ]
    for problem, text in zip(lab.survey().problems, expected, strict=True):
        assert text in problem


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("cut_first", [True, False])
def test_truncated_image(lab, pack, cut_first):
    whole = lab.path(0).read_bytes()
    lab.samples[0]["path"] += ".gz" * (pack is not bytes)
    lab.path(0).write_bytes(pack(whole[:-40]) if cut_first else pack(whole)[:-40])
    assert "truncated" in lab.refusal()


def test_a_gzip_file_of_several_members_is_whole(lab):
    whole = lab.path(0).read_bytes()
    lab.samples[0]["path"] += ".gz"
    lab.path(0).write_bytes(gzip.compress(whole[:500]) + gzip.compress(whole[500:]))
    assert not lab.survey().problems


def test_files_that_are_no_maps(lab):
    save(lab.path(0), np.ones((*SHAPE, 3), "f4"))
    assert "holds 3 volumes, and is listed once" in lab.refusal()
    save(lab.path(0), np.ones(SHAPE, "c8"))
    assert "complex numbers" in lab.refusal()
    lab.path(0).write_text("<html>Not found</html>")
    assert "cannot be read as an image" in lab.refusal()
    lab.samples[0]["path"] = "pair.img"
    save(lab.path(0), lab.volumes[0], kind=nib.Nifti1Pair)
    lab.path(0).with_suffix(".hdr").unlink()
    assert "pair.hdr" in lab.refusal()


def test_maps_in_another_space(lab):
    far = AFFINE.copy()
    far[:3, 3] += 200
    for row in (2, 3):
        save(lab.path(row), lab.volumes[row], far)
    assert "line 4: maps/listen_01.nii and" in lab.refusal()
    assert "mask.nii are in different spaces" in lab.refusal()
    assert "MNI152 brain mask are in different spaces" in lab.refusal(mask=None)


def test_a_map_that_lost_its_affine(lab):
    save(lab.path(0), np.ones((61, 73, 61), "u1"), np.eye(4))
    assert "different spaces" in lab.refusal(mask=None)


def test_empty_mask(lab):
    save(lab.folder / "mask.nii", np.full(SHAPE, np.nan, "f4"))
    assert "mask.nii: the mask is empty" in lab.refusal()


def test_limits_are_refused_before_memory_is_taken(lab):
    header = nib.load(lab.path(0)).header
    header.set_data_shape((30000,) * 3)
    lab.path(0).write_bytes(header.binaryblock + bytes(4))
    assert "the limit is 134,217,728 voxels" in lab.refusal()
    lab.samples = [lab.samples[0] | {"id": number} for number in range(10_001)]
    assert "10,001 samples; the limit is 10,000" in lab.refusal()
    del lab.samples[2:]
    assert "2 samples are too few" in lab.refusal()


def test_keys_that_are_wrong_or_contradict_each_other(lab):
    features = str(lab.folder / "features.npy")
    np.save(features, np.eye(12))
    assert "'mask' needs maps" in lab.refusal(features=features, mask="mask.nii")
    assert "'structured' needs maps" in lab.refusal(features=features, structured="tv-l1")
    assert "add the key 'labels'" in lab.refusal(labels=None)
    assert "no subject '1'. Did you mean '01'?" in lab.refusal(subjects=[1])
    for row in lab.samples:
        del row["path"]
    assert "no column 'path'. Add it, or set 'features'" in lab.refusal()


def test_the_workflow_refuses_before_any_job(lab):
    del lab.labels[0]
    done = run_workflow(lab.folder, [lab.analysis()], check=False)
    assert done.returncode != 0
    assert "the contrast 'go' is missing" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (lab.folder / "results").exists()
