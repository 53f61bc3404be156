"""From NIfTI maps through the workflow to `voxdecode predict`."""

import argparse
import io
from dataclasses import replace

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn.masking import apply_mask
from support.workflow import run_workflow

from voxdecode import MultilabelDecoder, load_decoder
from voxdecode.across.decoders.names import image_stem
from voxdecode.across.decoders.saved import Decoder
from voxdecode.commands import predict
from voxdecode.config.resolve import resolve
from voxdecode.data.features import Features
from voxdecode.errors import InputError
from voxdecode.report.multilabel.decoders import decoder_sections
from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("decoders")

AFFINE = np.array([[-3.0, 0, 0, 9], [0, 3, 0, -9], [0, 0, 3, -6], [0, 0, 0, 1]])
REGIONS = {"Vision": np.s_[1:3, 1:3, 1:3], "Go/no-go $1": np.s_[4:6, 3:5, 2:4]}
TRUTH = np.tile([[1, 0], [1, 1], [0, 1], [1, 0]], (8, 1))
SUBJECTS = np.arange(32) // 4 % 3
ANALYSIS = {
    "name": "a",
    "kind": "multilabel",
    "samples": "samples.tsv",
    "labels": "labels.tsv",
    "mask": "mask.nii",
    "models": ["joint", "ridge"],
    "splits": ["subject"],
    "structured": "graph-net",
    "save_individual_data": True,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("decoders"), np.random.default_rng(0)
    mask = np.pad(np.ones((5, 4, 3), np.uint8), 1)
    nibabel.Nifti1Image(mask, AFFINE).to_filename(folder / "mask.nii")
    for number, present in enumerate(TRUTH):
        volume = rng.standard_normal(mask.shape, np.float32)
        for region, active in zip(REGIONS.values(), present, strict=True):
            volume[region] += 3 * active
        nibabel.Nifti1Image(volume, AFFINE).to_filename(folder / f"{number}.nii")
    labels = [";".join(np.array(list(REGIONS))[present > 0]) for present in TRUTH[:4]]
    ids = np.arange(len(TRUTH))
    samples = {
        "id": ids,
        "contrast": ids % 4,
        "subject": SUBJECTS,
        "path": [f"{i}.nii" for i in ids],
    }
    for name, table in {
        "samples": samples,
        "labels": {"contrast": range(4), "labels": labels},
    }.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    targets = [f"results/a/maps/{model}" for model in ("joint", "ridge", "structured")]
    run_workflow(folder, [ANALYSIS], *targets)
    return folder


@pytest.fixture
def predicted(capsys):
    def run(decoder, *maps):
        parser = argparse.ArgumentParser()
        predict.add_arguments(parser)
        predict.main(parser.parse_args([str(path) for path in (decoder, *maps)]))
        return read_tidy(io.StringIO(capsys.readouterr().out))

    return run


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_predict_gives_the_scores_of_the_estimator_in_memory(folder, predicted, model):
    paths = [folder / f"{number}.nii" for number in range(len(TRUTH))]
    maps = apply_mask(paths, folder / "mask.nii")
    expected = MultilabelDecoder(model).fit(maps, TRUTH, SUBJECTS).decision_function(maps)
    table = predicted(folder / f"results/a/decoders/{model}.npz", *paths, paths[0])
    scores = table[:-2].pivot(index="map", columns="label", values="score")
    assert scores.loc[list(map(str, paths)), list(REGIONS)].to_numpy() == pytest.approx(expected)
    assert table[:2][["rank", "label", "predicted"]].to_numpy().tolist() == [
        [1, "Vision", 1],
        [2, "Go/no-go $1", 0],
    ]
    assert ("probability" in table) == (model == "joint")


def test_a_map_on_another_grid_scores_the_same(folder, predicted, tmp_path):
    image = nibabel.load(folder / "2.nii")
    nibabel.as_closest_canonical(image).to_filename(tmp_path / "flipped.nii.gz")
    fine = np.kron(image.get_fdata(), np.ones((3, 3, 3)))[1:, 1:, 1:]
    nibabel.Nifti1Image(fine, AFFINE * [1 / 3, 1 / 3, 1 / 3, 1]).to_filename(tmp_path / "fine.nii")
    table = predicted(
        folder / "results/a/decoders/joint.npz", folder / "2.nii", *tmp_path.iterdir()
    )
    assert np.ptp(table["score"].to_numpy().reshape(3, 2), axis=0).max() < 1e-5


@pytest.mark.parametrize(
    ("shift", "value", "message"), [(500, 1.0, "different spaces"), (0, np.nan, "zero or missing")]
)
def test_an_unusable_map_is_refused(folder, predicted, tmp_path, shift, value, message):
    affine = AFFINE + shift * np.eye(4, k=3)
    nibabel.Nifti1Image(np.full((7, 6, 5), value), affine).to_filename(tmp_path / "bad.nii")
    with pytest.raises(InputError, match=f"bad.nii.*{message}"):
        predicted(folder / "results/a/decoders/ridge.npz", tmp_path / "bad.nii")


def test_a_decoder_of_features_reads_matrices(folder, predicted, tmp_path):
    ridge, features = load_decoder(folder / "results/a/decoders/ridge.npz"), "work/features.npy"
    Decoder("ridge", ridge.labels, ridge.predictor, Features.numbered(60), False).save(
        tmp_path / "decoder.npz"
    )
    table = predicted(tmp_path / "decoder.npz", folder / "results/a" / features)
    assert table.loc[table["label"] == "Vision", "predicted"].tolist() == TRUTH[:, 0].tolist()
    np.save(tmp_path / "narrow.npy", np.ones((2, 3)))
    for wrong in (tmp_path / "narrow.npy", folder / "0.nii"):
        with pytest.raises(InputError, match="60 columns"):
            predicted(tmp_path / "decoder.npz", wrong)


@pytest.mark.parametrize("model", ["joint", "ridge", "structured"])
def test_patterns_peak_in_the_planted_regions(folder, model):
    for label, region in REGIONS.items():
        image = nibabel.load(
            f"{image_stem(folder / 'results/a/maps' / model, label, 'pattern')}.nii.gz"
        )
        assert np.array_equal(image.affine, AFFINE)
        assert image.get_fdata()[region].max() == image.get_fdata().max() > 0


def test_the_structured_fit_is_scored_on_the_analysiss_folds(folder):
    table = read_tidy(folder / "results/a/structured_predictions.tsv")
    outer = np.load(folder / "results/a/work/folds/subject.npy").argmin(axis=0)
    assert table["outer"].tolist() == outer.repeat(2).tolist()
    assert (table["truth"] == table["predicted"]).mean() > 0.85


def test_the_report_has_the_structured_scores_and_brain_maps(folder):
    (analysis,) = resolve({"analyses": [ANALYSIS]})["analyses"]
    maps, structured, _ = decoder_sections(replace(analysis, folder=folder / "results/a"))
    assert structured.items[0].frame.loc[0, "AUC"] == "1.00 (0.00)"
    assert [figure.name for figure in maps.items[1:]] == ["patterns_joint", "patterns_structured"]


def test_the_jobs_behind_a_checkpoint_are_judged_by_their_records(folder):
    def planned(analysis):
        return run_workflow(folder, [analysis], "results/a/maps/structured", "--dry-run").stdout

    assert "Nothing to be done" in planned(ANALYSIS)
    assert "rule structured_label:" in planned(ANALYSIS | {"structured": "tv-l1"})
