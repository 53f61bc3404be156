"""Every kind of analysis on the surface, in one run of the workflow."""

import io

import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel.affines import apply_affine, from_matvec
from support.bids import SHAPE, save_image, save_table, write_betas
from support.surfaces import (
    ALONG,
    HALF,
    command,
    on_surface,
    save_cifti,
    save_gifti,
    save_mesh,
    sheet,
)
from support.workflow import run_workflow

from voxdecode.across.decoders.apply import ranked_labels
from voxdecode.across.decoders.saved import load_decoder
from voxdecode.errors import InputError
from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("surfaces")

LABELS = np.repeat([1, 2, 3, 4], [144, 144, 192, 96])
NAMES = {0: "???", 1: "one", 2: "two", 3: "three", 4: "four"}
ROW, COLUMN = np.divmod(np.arange(HALF), ALONG)
PATCH, FACING = (np.isin(rows, [1, 2, 3]) & (abs(COLUMN - 6) <= 1) for rows in (ROW, 23 - ROW))
# Each vertex of the left sheet is the centre of one of these voxels.
SULCUS = from_matvec(np.diag([3.0, 2, 2]), [-23, 0, -22])
VOXELS = np.rint(apply_affine(np.linalg.inv(SULCUS), sheet()[0])).astype(int).T


def in_sulcus(folder):
    """Betas whose conditions differ on one bank alone, as a left GIFTI file and as a volume."""
    rng = np.random.default_rng(0)
    rows = {"run": np.repeat(range(12), 4), "condition": [*"abcd"] * 12}
    values = rng.standard_normal((48, 2 * HALF))
    values[:, :HALF] += np.tile(3 * PATCH * rng.standard_normal((4, HALF)), (12, 1))
    volumes = np.zeros((2, 12, 12, 48))
    volumes[*VOXELS] = values[:, :HALF].T
    files = {
        "bank": save_gifti(folder / "sulcus.{hemi}.func.gii", values),
        "spill": save_image(folder / "sulcus.nii", volumes, SULCUS),
    }
    return {
        name: save_table(folder / f"{name}.tsv", rows | {"subject": "1", "path": path})
        for name, path in files.items()
    }


def people(folder):
    """Each person has a map of each of two contrasts, in all three forms."""
    rng, rows = np.random.default_rng(0), []
    for subject, contrast in np.ndindex(10, 2):
        values = rng.standard_normal(2 * HALF) + 2 * contrast * (LABELS == 1)
        path = save_image(folder / f"map{len(rows)}.nii", values.reshape(SHAPE))
        rows.append({"id": len(rows), "subject": subject, "contrast": "ab"[contrast], "path": path})
    table = pd.DataFrame(rows).assign(path=[f"map{n}.nii" for n in range(20)])
    save_table(folder / "labels.tsv", {"contrast": [*"ab"], "labels": [*"ab"]})
    return save_table(folder / "samples.tsv", table)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surfaces")
    mesh, betas = save_mesh(folder / "{hemi}.surf.gii"), write_betas(folder, ("01", "02"))
    regions = {"kind": "roi", "permutations": 19}
    names = save_table(folder / "names.tsv", {"index": [1, 2, 3, 4], "name": [*NAMES.values()][1:]})
    volume = {
        "atlas": save_image(folder / "atlas.nii", LABELS.reshape(SHAPE)),
        "atlas_names": names,
    }
    pair = save_gifti(folder / "atlas.{hemi}.label.gii", LABELS, NAMES)
    named = [{"name": "named", "mask": pair, "labels": ["one"]}]
    gifti = {"betas": on_surface(betas, "gifti"), "atlas": pair, "rois": named, "mesh": mesh}
    dense = save_cifti(folder / "atlas.dlabel.nii", LABELS, NAMES)
    cifti = {"betas": on_surface(betas, "cifti"), "atlas": dense}
    spheres = {"kind": "searchlight", "radius": 4, "permutations": 99, "correction": "voxel"}
    sulcus, samples = in_sulcus(folder), people(folder / "people")
    maps = {"kind": "multilabel", "labels": "people/labels.tsv", "models": ["ridge"]}
    maps |= {"splits": ["subject"], "permutations": 0, "mesh": mesh}
    classes = {"kind": "classification", "target": "contrast", "permutations": 0, "mesh": mesh}
    analyses = [
        regions | volume | {"name": "volume", "betas": betas},
        regions | gifti | {"name": "gifti"},
        regions | cifti | {"name": "cifti"},
        spheres | {"name": "bank", "betas": sulcus["bank"], "mesh": mesh},
        spheres | {"name": "spill", "betas": sulcus["spill"]},
        spheres | cifti | {"name": "distance", "measure": "distance", "mesh": mesh},
        maps | {"name": "maps", "samples": on_surface(samples, "gifti")},
        classes | {"name": "classes", "samples": on_surface(samples, "cifti"), "atlas": dense},
    ]
    analyses[5] |= {"correction": "tfce", "permutations": 39}
    run_workflow(folder, analyses)
    return folder


def test_the_same_values_give_the_same_scores_in_every_form(folder):
    def scores(form):
        table = read_tidy(folder / f"results/{form}/scores.tsv").query("roi != 'named'")
        return table.set_index(["subject", "roi"])[["accuracy", "p"]].sort_index()

    assert len(scores("volume")) == 12 and scores("volume")["accuracy"].nunique() > 4
    pd.testing.assert_frame_equal(scores("gifti"), scores("volume"))
    pd.testing.assert_frame_equal(scores("cifti"), scores("volume"))
    painted = nibabel.load(next(folder.glob("results/cifti/maps/group/*_accuracy.dscalar.nii")))
    assert painted.get_fdata()[0, 0] == pytest.approx(scores("cifti").loc["group", "one"].iloc[0])


def test_a_pattern_stays_on_its_bank_where_a_volume_spills_over(folder):
    def passed(name, ending):
        return nibabel.load(next(folder.glob(f"results/{name}/maps/1/*_significant{ending}")))

    surface, volume = (
        passed("bank", ".L.func.gii").agg_data(),
        passed("spill", ".nii.gz").get_fdata(),
    )
    assert surface[PATCH].all() and not surface[ROW >= 12].any()
    assert not passed("bank", ".R.func.gii").agg_data().any()
    assert volume[*VOXELS][FACING].mean() > 0.5


def test_a_group_searchlight_on_cifti_finds_the_left_cortex_and_names_its_parcel(folder):
    cluster = (
        read_tidy(folder / "results/distance/clusters.tsv").query("subject == 'group'").iloc[0]
    )
    assert cluster["x"] < -19 and {"one", "two"} & set(cluster)
    assert "along the mesh" in (folder / "results/distance/report.html").read_text()


def test_a_decoder_maps_and_predicts_on_the_surface(folder, capsys):
    pattern = nibabel.load(folder / "results/maps/maps/ridge/b_pattern.L.func.gii").agg_data()
    assert pattern[:144].mean() > 5 * abs(pattern[144:]).mean() / 2
    decoder, people = str(folder / "results/maps/decoders/ridge.npz"), folder / "people"
    pairs = [f"{people}/map0.{{hemi}}.func.gii", *map(str, people.glob("map1.?.func.gii"))]
    command("predict", decoder, *pairs)
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t")
    assert list(table.query("rank == 1")["label"]) == ["a", "b"]


def test_classes_are_predicted_from_the_parcel_that_holds_them(folder):
    scores = read_tidy(folder / "results/classes/scores.tsv").query("metric == 'auc'")
    by_region = scores.groupby("roi")["mean"].mean()
    assert by_region[["all", "one"]].min() == 1 > by_region[["two", "three", "four"]].max()


@pytest.mark.parametrize(
    ("name", "cause"), [("map0.nii", "cannot be mixed"), ("map0.L.func.gii", "lacks the right")]
)
def test_a_decoder_refuses_other_kinds_of_map(folder, name, cause):
    decoder = load_decoder(folder / "results/maps/decoders/ridge.npz")
    with pytest.raises(InputError, match=cause):
        ranked_labels(decoder, [str(folder / "people" / name)])
