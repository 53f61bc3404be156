from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from support.bids import AFFINE, SHAPE, save_image, save_table, write_betas, write_bids
from support.extraction import Extraction, refusal
from support.maps import Lab

from voxdecode.across.decoders.apply import ranked_labels
from voxdecode.across.decoders.saved import load_decoder
from voxdecode.config.settings import RoiAnalysis
from voxdecode.data.grids import write_volume
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.images import open_image, open_volume
from voxdecode.inputs.mni import NORMALISED_MM, mni_grid
from voxdecode.inputs.spaces import space_of, stated_space
from voxdecode.plan import make_plan


@pytest.mark.parametrize(("preprocess", "expected"), [(True, "mni"), (False, "native")])
def test_runs_stated_to_be_native_are_in_mni_space_once_preprocessed(
    tmp_path, preprocess, expected
):
    grid, path = mni_grid(NORMALISED_MM), tmp_path / "sub-1_bold.nii.gz"
    write_volume(np.ones(grid.shape, bool), grid, path, is_mni=True)
    stated = stated_space(RoiAnalysis.given({"space": "native", "preprocess": preprocess}))
    assert space_of(open_volume(path), stated) == expected


def box(shape, mm, corner):
    return np.ones(shape, np.uint8), from_matvec(np.diag(np.broadcast_to(mm, 3)), corner)


FIXTURE = Path(__file__).parents[1] / "decoders/fixtures/version1_ridge.npz"
TILT = from_matvec(euler2mat(x=0.2))
FSL = box((31, 37, 31), (-6, 6, 6), (90, -126, -72))
SPM = box((27, 32, 26), (-6, 6, 6), (78, -112, -70))
SLAB = box((27, 32, 8), (-6, 6, 6), (78, -112, -34))
SCANNER = box((32, 32, 22), 6.6, (-102.3, -118.7, -56.1))  # centred as MNI's box is


def save_box(path, grid, code, turn=None, volumes=()):
    values, affine = grid
    noise = np.random.default_rng(len(list(path.parent.iterdir()))).random(values.shape + volumes)
    return save_image(path, noise, affine if turn is None else turn @ affine, code)


@pytest.mark.parametrize(
    ("name", "grid", "code", "turn", "expected"),
    [
        ("a.nii", FSL, "mni", None, "mni"),
        ("a.nii", FSL, "scanner", None, "mni"),
        ("a.nii", SPM, "aligned", None, "mni"),
        ("a.nii", SLAB, "aligned", None, "cropped"),
        ("a.nii", SPM, "aligned", TILT, "native"),
        ("a.nii", SCANNER, "aligned", None, "unknown"),
        ("a.nii", SCANNER, "scanner", None, "unknown"),
        ("a.nii", SPM, "unknown", None, "unknown"),
        ("a.nii", SPM, "talairach", None, "talairach"),
        ("a+orig.nii", SPM, "aligned", None, "native"),
        ("space-MNIInfant_a.nii", FSL, "mni", None, "mniinfant"),
        ("space-MNIPediatricAsym_a.nii", FSL, "mni", None, "mnipediatricasym"),
        ("space-MNI152NLin6Asym_a.nii", SCANNER, "scanner", None, "mni"),
    ],
)
def test_mni_anatomy_is_laid_only_on_images_in_mni_space(
    tmp_path, name, grid, code, turn, expected
):
    image = save_box(tmp_path / name, grid, code, turn, volumes=(6,))
    assert space_of(open_image(image)) == expected
    rows = {"path": image, "subject": 1, "run": [1, 1, 2, 2, 3, 3], "condition": list("ababab")}
    sphere = {"name": "sphere", "center": [40, -52, -18], "radius": 12, "space": "mni"}
    mask = {
        "name": "mask",
        "mask": save_image(tmp_path / "m.nii", *box((9, 9, 9), 4, (9, -60, -20))),
    }
    within = {"kind": "roi", "betas": save_table(tmp_path / "betas.tsv", rows)}
    samples = {"id": range(6), "path": image, "subject": rows["run"], "contrast": list("ababab")}
    across = {
        "kind": "multilabel",
        "samples": save_table(tmp_path / "samples.tsv", samples),
        "labels": save_table(
            tmp_path / "labels.tsv", {"contrast": ["a", "b"], "labels": ["a", "b"]}
        ),
    }
    for keys in (within | {"rois": [sphere]}, within | {"rois": [mask]}, across):
        if expected in ("mni", "cropped"):
            make_plan({"analyses": [{"name": "a"} | keys]})
            continue
        with pytest.raises(InputError, match="`space: MNI152`"):
            make_plan({"analyses": [{"name": "a"} | keys]})
        is_settled = "space-" in name or code == "unknown"
        with pytest.raises(InputError) if is_settled else nullcontext():
            make_plan({"analyses": [{"name": "a", "space": "MNI152"} | keys]})


@pytest.mark.parametrize("mask_code", [None, "mni", "aligned"])
@pytest.mark.parametrize(
    ("name", "grid", "code", "turn"),
    [
        ("odd.nii", SPM, "scanner", TILT),
        ("odd.nii", SCANNER, "scanner", None),
        ("space-MNIInfant_odd.nii", FSL, "mni", None),
    ],
)
def test_one_map_from_another_space_is_named(tmp_path, mask_code, name, grid, code, turn):
    lab = Lab(tmp_path)
    for row in range(12):
        save_box(lab.path(row), SPM, "mni")
    mask = mask_code and save_image(tmp_path / "slab.nii", *SLAB, mask_code)
    assert not lab.survey(mask=mask).problems
    lab.samples[7]["path"] = save_box(tmp_path / name, grid, code, turn)
    assert f"line 9: {tmp_path / name}" in lab.refusal(mask=mask)


def test_a_subjects_images_share_one_space(tmp_path):
    table = pd.read_csv(write_betas(tmp_path), sep="\t")
    save_image(tmp_path / table["path"][5], np.ones(SHAPE), TILT @ AFFINE, "scanner")
    assert "images are in different spaces" in refusal(betas=tmp_path / "betas.tsv")


def test_raw_runs_do_not_pass_for_fmripreps(tmp_path):
    write_bids(tmp_path)
    for path in tmp_path.glob("sub-01/func/*.nii.gz"):
        save_image(path, open_image(path).get_fdata(), TILT @ AFFINE, "scanner", tr=2)
    assert "Set 'derivatives' to fMRIPrep's" in refusal(bids=tmp_path, space="MNI152NLin2009cAsym")


@pytest.mark.parametrize("is_mni", [True, False])
def test_a_decoder_remembers_its_space_and_takes_4d_files(tmp_path, is_mni):
    inside, affine = FSL
    space = Volume.of(inside > 0, affine, is_mni)
    trained = load_decoder(FIXTURE)
    weights = np.ones((len(trained.labels), len(space)))
    predictor = replace(trained.predictor, weights=weights)
    replace(trained, space=space, predictor=predictor).save(tmp_path / "d.npz")
    decoder = load_decoder(tmp_path / "d.npz")
    series = save_box(tmp_path / "4d.nii.gz", SPM, "aligned", volumes=(2,))
    assert list(ranked_labels(decoder, [series])["map"].unique()) == [
        f"{series}[0]",
        f"{series}[1]",
    ]
    with pytest.raises(InputError, match="tilted as in the scanner"):
        ranked_labels(decoder, [save_box(tmp_path / "raw.nii", SPM, "aligned", TILT)])
    infant = save_box(tmp_path / "space-MNIInfant_map.nii", FSL, "mni")
    with pytest.raises(InputError, match="MNIInfant") if is_mni else nullcontext():
        ranked_labels(decoder, [infant])


@pytest.mark.parametrize(
    ("code", "space", "is_native"),
    [("scanner", None, True), ("aligned", None, False), ("scanner", "ourlab", False)],
)
def test_raw_scans_on_one_grid_are_not_one_space(tmp_path, code, space, is_native):
    rows = [
        {"path": path, "subject": subject, "run": volume // 2, "condition": "ab"[volume % 2]}
        for subject in "12"
        for path in [save_box(tmp_path / f"{subject}.nii", SCANNER, code, volumes=(4,))]
        for volume in range(4)
    ]
    keys = {"betas": save_table(tmp_path / "betas.tsv", rows), "space": space}
    survey = make_plan({"analyses": [{"name": "a", "kind": "searchlight"} | keys]}).surveys["a"]
    assert survey.is_native == is_native
    assert any("no group map" in note for note in survey.notes) == is_native
    assert any("template other than" in note for note in survey.notes) == bool(space)
    with pytest.raises(InputError, match="standard space") if is_native else nullcontext():
        Extraction(**keys, rois=[{"name": "r", "center": [0, 0, 0], "radius": 9}])
