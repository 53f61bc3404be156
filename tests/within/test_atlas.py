"""Atlases: reading them, their tables and maps, and their verdict."""

import json

import nibabel as nib
import numpy as np
import pytest
import yaml
from support.bids import AFFINE, POINTS, ROIS, SHAPE, TARGET, save_image, sphere, write_betas
from support.roi import TWO, analyse, subject
from support.workflow import jobs_run, run_workflow

from voxdecode.cli import main
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.atlases import read_atlas
from voxdecode.plan import make_plan
from voxdecode.tidy import read_tidy

SCHAEFER = "Schaefer2018_100Parcels_7Networks_order_Tian_Subcortex_S1"


def write_atlas(folder):
    """Label 7 is the planted sphere, and 30 a slice that has no data."""
    labels = np.where(sphere(TARGET), 7, 10 + (POINTS[..., 0] + 56) // 8)
    labels[..., -1] = 30
    (folder / "atlas_dseg.tsv").write_text(
        "index\tname\n7\tplanted\n30\toutside\n"
        + "".join(f"{n}\tslab {n}\n" for n in range(10, 16))
    )
    return {
        "atlas": save_image(folder / "atlas_dseg.nii.gz", labels),
        "atlas_names": str(folder / "atlas_dseg.tsv"),
    }


def test_real_atlases_get_their_names(shared):
    folder = shared / "data" / "atlases"
    aal = read_atlas(str(folder / "atlas_aal.nii.gz"), str(folder / "labels_aal.csv"))
    image = folder / f"{SCHAEFER}_MNI152NLin6Asym_2mm.nii.gz"
    schaefer = read_atlas(str(image), str(folder / f"{SCHAEFER}_label.txt"))
    assert (len(aal.names), len(schaefer.names)) == (120, 116)
    # Both put the right hippocampus at this point, on a grid that is neither's.
    affine = nib.affines.from_matvec(3 * np.eye(3), [-90, -126, -72])
    space = Volume.of(np.ones((61, 73, 61), bool), affine)
    point = np.linalg.norm(space.positions() - [27, -21, -15], axis=1).argmin()
    names = [atlas.names[atlas.parcel_at(space)[point]] for atlas in (aal, schaefer)]
    assert names == ["Hippocampus_R", "HIP-rh"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda labels: (labels * 0.37, AFFINE), "fractions"),
        (lambda labels: (0 * labels, AFFINE), "empty"),
        (lambda labels: (labels, AFFINE + np.eye(4, k=3) * 500), "space"),
    ],
)
def test_a_bad_atlas_is_refused_before_any_job(tmp_path, change, cause):
    path = save_image(tmp_path / "a.nii", *change(np.arange(576).reshape(SHAPE) % 9))
    analysis = {"name": "a", "kind": "roi", "betas": write_betas(tmp_path), "atlas": path}
    with pytest.raises(InputError, match=cause):
        make_plan({"analyses": [analysis]})


def test_init_offers_an_atlas_with_its_names(tmp_path, monkeypatch):
    write_betas(tmp_path / "data")
    keys = write_atlas(tmp_path / "data")
    monkeypatch.setattr(
        "sys.argv", ["voxdecode", "init", str(tmp_path / "data"), "-o", str(tmp_path / "c.yaml")]
    )
    main()
    [analysis] = yaml.safe_load((tmp_path / "c.yaml").read_text())["analyses"]
    assert keys.items() <= analysis.items() and "rois" not in analysis


def test_an_atlas_runs_beside_a_control_and_keeps_its_work(tmp_path):
    keys = write_atlas(tmp_path) | {"rois": ROIS[1:], "permutations": 99}
    betas = write_betas(tmp_path, ("01", "02"), n_runs=6)
    analysis = {"name": "a", "kind": "roi", "betas": betas} | keys
    assert sum(jobs_run(run_workflow(tmp_path, [analysis])).values()) < 25
    folder = tmp_path / "results" / "a"
    group = read_tidy(folder / "scores.tsv").query("subject == 'group'").set_index("roi")
    assert list(group.index[group["p_corrected"] <= 0.05]) == ["planted"]
    assert group.loc["outside", "n_subjects"] == 0 and np.isnan(group.loc["outside", "accuracy"])
    [name] = group["categories"].unique()
    maps = {
        what: nib.load(folder / f"maps/group/{name}_{what}.nii.gz").get_fdata()
        for what in ("accuracy", "logp", "significant")
    }
    planted = sphere(TARGET) & (np.arange(SHAPE[2]) < SHAPE[2] - 1)
    np.testing.assert_array_equal(maps["significant"] > 0, planted)
    np.testing.assert_allclose(maps["accuracy"][planted], group.loc["planted", "accuracy"], 1e-6)
    np.testing.assert_allclose(maps["logp"][planted], 2)
    [verdict] = json.loads((folder / "summary.json").read_text())["verdicts"]
    assert verdict["outcome"] == "yes" and "1 of 7 parcels" in verdict["headline"]
    assert "1 with no data" in (folder / "report.html").read_text()

    before = read_tidy(folder / "null.tsv")
    run_workflow(tmp_path, [analysis | {"permutations": 1100}], "results/a/null.tsv")
    after = read_tidy(folder / "null.tsv").query("permutation < 99")
    np.testing.assert_array_equal(after["accuracy"], before["accuracy"])


@pytest.mark.parametrize(("in_control", "outcome"), [(0, "yes"), (1.5, "caution")])
def test_parcels_must_beat_the_controls_and_may_lack_subjects(tmp_path, in_control, outcome):
    strength = np.repeat([1.5, 0, 0, in_control], 5)
    subjects = {str(n): subject(n, pattern=strength) for n in range(7)}
    parcels = {
        name: {"good": slice(5), "rare": slice(5, 10 if name == "0" else 5), "none": slice(10, 15)}
        for name in subjects
    }
    control = {"control": slice(15, 20)}
    tables, summary = analyse(tmp_path, subjects, control, parcels=parcels, categories=[TWO])
    rare = tables["scores"].query("roi == 'rare'").set_index("subject")
    assert rare.loc["group", "accuracy"] == rare.loc["0", "accuracy"]
    assert (rare.loc["group", "n_subjects"], rare.loc["group", "n_voxels"]) == (1, 5)
    assert [verdict["outcome"] for verdict in summary["verdicts"]] == [outcome]


@pytest.mark.slow
def test_each_subjects_own_atlas_with_a_sweep_a_variant_and_no_null(tmp_path):
    betas = write_betas(tmp_path, ("01", "02"))
    for label, outside in (("01", 1), ("02", 2)):
        save_image(tmp_path / f"{label}.nii", np.where(sphere(TARGET), 5, outside))
    analysis = {
        "name": "a",
        "kind": "roi",
        "betas": betas,
        "atlas": str(tmp_path / "{subject}.nii"),
    }
    more = {"draws": 2, "fractions": [0.5, 1], "variants": {"selection": [0.5]}}
    run_workflow(tmp_path, [analysis | more, analysis | {"name": "b", "permutations": 0}])
    scores = read_tidy(tmp_path / "results/a/scores.tsv").query("subject == 'group'")
    assert dict(zip(scores["roi"], scores["n_subjects"], strict=True)) == {"1": 1, "5": 2, "2": 1}
    assert len(read_tidy(tmp_path / "results/a/accuracy.tsv")) == 2 * 2 * 3
    assert "best 50% of voxels" in (tmp_path / "results/a/report.html").read_text()
    [verdict] = json.loads((tmp_path / "results/b/summary.json").read_text())["verdicts"]
    assert verdict["headline"] == "Cannot be tested" and "parcel 5" in verdict["detail"]
