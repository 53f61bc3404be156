"""Distances and models in regions, an atlas and a searchlight, as users run them."""

import json

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.ndimage import distance_transform_edt, gaussian_filter
from scipy.spatial.distance import pdist, squareform
from support.workflow import run_workflow

import voxdecode
from voxdecode.errors import InputError
from voxdecode.plan import make_plan
from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("distance")
NAMES, SHAPE, RUNS = ["one", "two", "three", "four", "five", "six"], (10, 5, 4), 5
POINTS = np.array([[0, 0], [1, 0], [2, 0.5], [3, 0], [3, 2], [0.5, 2.5]])
SOURCE = np.indices(SHAPE)[0] < 3


def save(path, values):
    image = nib.Nifti1Image(np.asarray(values, "f4"), np.diag([3, 3, 3, 1]))
    image.set_sform(image.affine, 4)
    image.to_filename(path)
    return str(path)


def write_study(folder):
    """Seven subjects whose source holds the points' geometry. One run lacks a condition."""
    rng, rows, kept = np.random.default_rng(0), [], np.arange(1, 6 * RUNS)
    for subject in range(1, 8):
        axes = rng.standard_normal((2, SOURCE.sum()))
        noise = gaussian_filter(rng.standard_normal((6 * RUNS, *SHAPE)), (0, 0.6, 0.6, 0.6))
        noise[:, SOURCE] += 0.15 * np.tile(POINTS @ (axes - axes.mean(axis=1)[:, None]), (RUNS, 1))
        noise -= noise[:, ~SOURCE].mean(axis=1)[:, None, None, None]
        path = save(folder / f"sub-{subject}.nii", np.moveaxis(noise[kept], 0, 3))
        rows += [(path, subject, 1 + row // 6, NAMES[row % 6]) for row in kept]
    table = pd.DataFrame(rows, columns=["path", "subject", "run", "condition"])
    table.to_csv(folder / "betas.csv", index=False)
    true = pdist(POINTS, "sqeuclidean")
    other = rng.random(15)
    other -= np.polyval(np.polyfit(true, other, 1), true) + 0.01 * true
    models = {"the plane": true, "2": other + 5}
    for name, pairs in models.items():
        pd.DataFrame(squareform(pairs), NAMES, NAMES).to_csv(folder / f"{name}.csv")
    rsa = [{"name": name, "matrix": str(folder / f"{name}.csv")} for name in models]
    return {"betas": str(folder / "betas.csv"), "measure": "distance", "rsa": rsa}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("distance")
    shared, x = write_study(folder) | {"permutations": 199}, np.indices(SHAPE)[0]
    rois = [
        {"name": "source", "mask": save(folder / "source.nii", SOURCE)},
        {"name": "far", "mask": save(folder / "far.nii", x > 5), "role": "control"},
    ]
    sets = [
        {"name": "all", "conditions": NAMES},
        {"name": "across", "conditions": ["one", "four"], "test": {"conditions": ["six", "five"]}},
    ]
    atlas = save(folder / "atlas.nii", 1 + x // 3)
    analyses = [
        {"name": "rois", "kind": "roi", "rois": rois, "categories": sets, "draws": 2},
        {"name": "atlas", "kind": "roi", "atlas": atlas, "measure": "accuracy"},
        {"name": "spheres", "kind": "searchlight", "radius": 4.5},
    ]
    run_workflow(folder, [shared | analysis for analysis in analyses])
    return folder / "results"


def verdicts(folder):
    return {v["subject"]: v for v in json.loads((folder / "summary.json").read_text())["verdicts"]}


@pytest.mark.parametrize("analysis", ["rois", "atlas", "spheres"])
def test_only_the_true_model_is_found(results, analysis):
    found = verdicts(results / analysis)
    assert found["Model: the plane"]["outcome"] == "yes"
    assert "for new people, with these conditions" in found["Model: the plane"]["headline"]
    assert found["Model: 2"]["outcome"] == "no"


def test_the_distance_has_controls_prevalence_and_cross_decoding(results):
    found = verdicts(results / "rois")
    assert "in most people" in found["source"]["headline"]
    assert "beats the controls" in found["source"]["headline"]
    assert "fits better than 2" in found["Model: the plane"]["detail"]
    scores = read_tidy(results / "rois/scores.tsv").query("subject == 'group'")
    assert (scores["p_corrected"] <= 0.05).tolist() == (scores["roi"] == "source").tolist()
    assert (scores["chance"] == 0).all() and len(scores) == 4


def test_the_workflow_and_python_give_the_same_distances(results):
    rows = read_tidy(results / "rois/distances.tsv")
    assert list(rows) == ["subject", "roi", "categories", "first", "second", "distance"]
    rows = rows.query("subject == '3' and roi == 'source' and categories == 'all'")
    betas = pd.read_csv(results.parent / "betas.csv").query("subject == 3")
    values = nib.load(betas["path"].iloc[0]).get_fdata()[SOURCE].T
    matrix = voxdecode.distances(values, betas["condition"], betas["run"], permutations=0).matrix
    expected = [matrix.loc[row.first, row.second] for row in rows.itertuples()]
    np.testing.assert_allclose(rows["distance"], expected, rtol=1e-4)
    assert len(rows) == 15


@pytest.mark.parametrize(("analysis", "reach"), [("spheres", 1.5), ("atlas", 0)])
def test_the_maps_mark_the_source_and_nothing_beyond_its_spheres(results, analysis, reach):
    folder, near = results / analysis / "maps/group", distance_transform_edt(~SOURCE) <= reach
    [fit], [model] = (list(folder.glob(f"*plane*_{what}.nii.gz")) for what in ("r", "significant"))
    assert nib.load(fit).get_fdata()[SOURCE].mean() > 0.6
    for path in (model, folder / "6-way_significant.nii.gz"):
        marked = nib.load(path).get_fdata() > 0
        assert marked[SOURCE].all() and marked[~near].mean() < 0.05


def test_a_wrong_model_stops_the_run_before_any_job(tmp_path):
    analysis = write_study(tmp_path) | {"name": "a", "kind": "searchlight"}
    path = analysis["rsa"][0]["matrix"]
    np.exp(-pd.read_csv(path, index_col=0)).to_csv(path)
    with pytest.raises(InputError, match=r"model 'the plane'.*similarities"):
        make_plan({"analyses": [analysis]})


@pytest.mark.slow
def test_natural_use_predicts_the_fingers_best(shared, tmp_path):
    text = (shared / "configs/fingers.yaml").read_text().replace("../shared", str(shared))
    [analysis] = yaml.safe_load(text)["analyses"]
    run_workflow(tmp_path, [analysis | {"normalisation": "none"}], "results/fingers/rsa.tsv")
    group = read_tidy(tmp_path / "results/fingers/rsa.tsv").query("subject == 'group'")
    assert group["r"].tolist() == pytest.approx([0.85, 0.77, 0.64], abs=0.006)  # as rsatoolbox
