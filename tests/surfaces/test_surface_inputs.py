"""Runs, betas, regions and atlases on the surface, from the config's keys to the patterns."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from nibabel import freesurfer
from support.bids import SHAPE, save_image, save_table, write_betas
from support.extraction import Extraction, refusal
from support.surfaces import (
    ALONG,
    HALF,
    command,
    on_surface,
    parcels,
    save_cifti,
    save_gifti,
    save_mesh,
    write_surface_runs,
)

from voxdecode.config.settings import Roi
from voxdecode.errors import InputError
from voxdecode.inputs.atlases import read_atlas
from voxdecode.inputs.regions import surface_region
from voxdecode.inputs.surfaces.files import open_surface
from voxdecode.inputs.surfaces.meshes import space_of_surface
from voxdecode.plan import make_plan

LABELS = np.tile(np.repeat([1, 2, 3], HALF // 3), 2)
NAMES = {0: "???", 1: "front", 2: "back", 3: "Medial_Wall"}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_surface_runs(folder)
    for form in ("gifti", "cifti"):
        on_surface(write_betas(folder / "betas"), form)
    save_mesh(folder / "{hemi}.midthickness.surf.gii")
    save_gifti(folder / "atlas.{hemi}.label.gii", LABELS, NAMES)
    save_cifti(folder / "atlas.dlabel.nii", LABELS, NAMES)
    save_image(folder / "volume.nii", LABELS.reshape(SHAPE))
    save_gifti(folder / "other/coarse.{hemi}.label.gii", LABELS[::2], NAMES)
    return folder


def front(path):
    return [{"name": "front", "mask": str(path), "labels": [1]}]


@pytest.mark.parametrize("space", ["fsLR", "fsaverage3"])
def test_fmripreps_surface_runs_give_the_patterns_of_its_volumes(lab, space):
    keys = {"bids": lab, "confounds": ["trans_*"], "censor_fd": 0.5}
    volumes = Extraction(**keys).patterns  # they win where `space` is unset
    found = Extraction(**keys, space=space, rois=front(lab / "atlas.{hemi}.label.gii")).patterns
    assert (volumes.space.kind, found.space.kind) == ("volume", "surface")
    np.testing.assert_array_equal(found.values, volumes.values)
    np.testing.assert_array_equal(found.samples.conditions, volumes.samples.conditions)
    np.testing.assert_array_equal(*(p.samples.confounds["motion"] for p in (found, volumes)))


def test_a_cifti_file_holds_a_beta_in_each_map_and_parcels_are_features(lab, tmp_path):
    values = np.random.default_rng(0).standard_normal((6, 5)).astype(np.float32)
    save_cifti(tmp_path / "all.pscalar.nii", values, columns=parcels(5))
    rows = {"path": "all.pscalar.nii", "subject": 1, "run": [*"112233"], "condition": [*"ababab"]}
    names = {1: "parcel 3", 2: "parcel 1", 3: "parcel 4"}
    atlas = save_cifti(tmp_path / "parcels.dlabel.nii", LABELS, names)
    region = {"name": "two", "mask": atlas, "labels": [1, "parcel 4"]}
    found = Extraction(betas=save_table(tmp_path / "betas.tsv", rows), rois=[region]).patterns
    np.testing.assert_allclose(found.values[0], (values[0] - values[1]) / 2, atol=1e-6)
    assert list(surface_region(Roi(**region), "1", found.space)[0]) == [3, 4]
    assert list(map(list, read_atlas(atlas).parcels(found.space))) == [[3], [1], [4]]


def test_atlases_name_their_parcels_and_have_none_for_the_wall(lab, tmp_path):
    colours = np.array([[10 * n + 5, 0, 0, 0] for n in range(4)])
    for side in "lr":
        names = ["front", "back", "unknown", "corpuscallosum"]
        freesurfer.write_annot(tmp_path / f"{side}h.a.annot", LABELS[:HALF] - 1, colours, names)
    space = open_surface(lab / "atlas.{hemi}.label.gii").space
    expected = {"L front": 0, "L back": 96, "R front": HALF, "R back": HALF + 96}
    for path in lab / "atlas.{hemi}.label.gii", tmp_path / "{hemi}.a.annot":
        found = read_atlas(str(path)).parcels(space)
        assert dict(zip(found.names, map(list, found), strict=True)) == {
            name: list(range(first, first + 96)) for name, first in expected.items()
        }
    dense = read_atlas(str(lab / "atlas.dlabel.nii")).parcels(space)
    assert list(dense.names) == ["front", "back"]
    assert list(dense[1]) == [*range(96, 192), *range(HALF + 192, 2 * HALF)]


def test_real_atlases_fit_a_real_cifti_file(shared):
    folder = shared / "data/surfaces"
    image = open_surface(folder / "Conte69.MyelinAndCorrThickness.32k_fs_LR.dtseries.nii")
    found = read_atlas(str(folder / "Glasser_2016.32k.{hemi}.label.gii")).parcels(image.space)
    myelin = dict(zip(found.names, map(np.mean, map(image.read()[0].take, found)), strict=True))
    assert len(myelin) == 360
    assert min(myelin["L_V1_ROI"], myelin["R_4_ROI"]) > 1.15 * myelin["L_9m_ROI"]
    schaefer = read_atlas(str(folder / "Schaefer2018_7Networks_400.32k.{hemi}.label.gii"))
    assert list(schaefer.labels) == list(range(1, 401))


def test_a_region_is_a_freesurfer_label_a_name_or_a_sphere(lab, tmp_path):
    mesh = str(lab / "{hemi}.midthickness.surf.gii")
    space = space_of_surface(open_surface(lab / "atlas.dlabel.nii"), mesh)

    def region(**keys):
        columns, coverage = surface_region(Roi("a", **keys), "1", space)
        return list(space.places[columns]), coverage

    (tmp_path / "rh.V1.label").write_text("#!ascii label\n2\n5 0 0 0 0\n100 0 0 0 0\n")
    assert region(mask=str(tmp_path / "rh.V1.label")) == ([HALF + 100], 0.5)
    assert region(mask=str(lab / "atlas.L.label.gii"), labels=["Back"])[0] == list(range(96, 192))
    assert region(center=[-20, 0, 0], radius=2)[0] == [0, 1, ALONG]
    with pytest.raises(InputError, match="Did you mean 'back'"):
        region(mask=str(lab / "atlas.L.label.gii"), labels=["bakc"])


def test_a_mask_of_everything_loses_the_templates_medial_wall(tmp_path):
    path = save_gifti(tmp_path / "{hemi}.func.gii", np.ones(2 * 10242))
    space = space_of_surface(open_surface(path))
    columns, _ = surface_region(Roi("all", mask=path), "1", space)
    assert len(space.wall) and list(columns) == list(space.searchable())


def searchlight_refusal(lab, **keys):
    analysis = {"name": "a", "kind": "searchlight", "betas": str(lab / "betas/gifti.tsv")}
    with pytest.raises(InputError) as caught:
        make_plan({"analyses": [analysis | {key: str(path) for key, path in keys.items()}]})
    return str(caught.value)


def test_a_mesh_that_does_not_fit_is_refused(lab, shared, tmp_path):
    assert "Set 'mesh'" in searchlight_refusal(lab)
    one_side = lab / "L.midthickness.surf.gii"
    assert "lacks the right hemisphere" in searchlight_refusal(lab, mesh=one_side)
    dense = shared / "data/surfaces/fs_LR.32k.{hemi}.midthickness.surf.gii"
    assert "32,492 left vertices" in searchlight_refusal(lab, mesh=dense)
    for side, other in ("LR", "RL"):
        shutil.copy(lab / f"{side}.midthickness.surf.gii", tmp_path / f"{other}.surf.gii")
    assert "swapped" in searchlight_refusal(lab, mesh=tmp_path / "{hemi}.surf.gii")
    inflated = save_mesh(tmp_path / "{hemi}.inflated.surf.gii")
    assert "is inflated" in searchlight_refusal(lab, mesh=inflated)
    assert "are volumes" in searchlight_refusal(lab, mesh=dense, betas=lab / "betas/betas.tsv")


@pytest.mark.parametrize(
    ("betas", "key", "path", "cause"),
    [
        ("gifti", "atlas", "other/coarse.{hemi}.label.gii", "144 vertices in the left"),
        ("cifti", "rois", "other/coarse.R.label.gii", "144 vertices in the right"),
        ("gifti", "atlas", "atlas.L.label.gii", "lacks the right hemisphere"),
        ("gifti", "atlas", "volume.nii", "cannot be mixed"),
        ("cifti", "rois", "volume.nii", "cannot be mixed"),
        ("betas", "atlas", "atlas.dlabel.nii", "cannot be mixed"),
        ("betas", "rois", "atlas.L.label.gii", "cannot be mixed"),
        ("gifti", "rois", "L.midthickness.surf.gii", "belongs under 'mesh'"),
    ],
)
def test_regions_that_do_not_fit_are_refused(lab, betas, key, path, cause):
    keys = {"rois": None} | {key: front(lab / path) if key == "rois" else str(lab / path)}
    message = refusal(betas=lab / f"betas/{betas}.tsv", **keys)
    assert cause in message and "damaged" not in message


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (".nii", "cannot be mixed"),
        (".R.func.gii", "lacks the left hemisphere"),
        (".dscalar.nii", "lacks the subcortex"),
    ],
)
def test_betas_of_different_kinds_are_refused(lab, ending, cause):
    table = pd.read_csv(lab / "betas/gifti.tsv", sep="\t")
    table.loc[4, "path"] = table["path"][4].partition(".")[0] + ending
    mixed = save_table(lab / "betas/mixed.tsv", table)
    assert cause in refusal(betas=mixed, rois=front(lab / "atlas.dlabel.nii"))


@pytest.mark.parametrize("name", ["atlas.L.label.gii", "atlas.dlabel.nii"])
def test_only_a_file_that_is_cut_short_is_called_so(lab, tmp_path, name):
    assert open_surface(lab / name).n_maps == 1
    (tmp_path / name).write_bytes((lab / name).read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        open_surface(tmp_path / name)


def test_init_finds_surface_runs_with_their_mesh_and_atlas(lab, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(lab, "study", ignore=shutil.ignore_patterns("betas", "other", "*-preproc_*"))
    command("init", "study", "--output", "a.yaml")
    [analysis] = yaml.safe_load(Path("a.yaml").read_text())["analyses"]
    assert (analysis["space"], analysis["mesh"]) == ("fsLR", "study/{hemi}.midthickness.surf.gii")
    assert analysis["atlas"] == "study/atlas.{hemi}.label.gii"
    command("check", "a.yaml")
    assert "576 vertices" in capsys.readouterr().out


def test_init_lists_a_pair_of_maps_once(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for subject, contrast in np.ndindex(5, 2):
        name = f"maps/sub-{subject}_hemi-{{hemi}}_{'ab'[contrast]}.func.gii"
        save_gifti(Path(name), np.full(2 * HALF, 1 + subject + contrast / 2))
    command("init", "maps", "--output", "a.yaml")
    table = pd.read_csv("a_samples.tsv", sep="\t")
    assert list(table["contrast"]) == [*"ab"] * 5
    assert table["path"][0] == "maps/sub-0_hemi-{hemi}_a.func.gii"
