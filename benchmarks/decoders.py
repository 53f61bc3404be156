"""Final decoders: training them, applying them to new maps, and the structured fit."""

from collections.abc import Iterator

import joblib
import nibabel as nib
import numpy as np
from nilearn.decoding import SpaceNetClassifier
from nilearn.masking import unmask
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer

from benchmarks.baselines.multilabel import COSTS
from benchmarks.inputs import MapSet, simulated
from benchmarks.maps import as_images
from benchmarks.measure import SLICED, Row, cpu, new_folder, python, timed
from voxdecode import MultilabelDecoder
from voxdecode.across.decoders.saved import Decoder
from voxdecode.across.decoders.structured import Structured
from voxdecode.across.folds import FOLDS
from voxdecode.data.volume import Volume

VOXDECODE = "from voxdecode.cli import main; main()"
SAVED_PIPELINE = """
import sys, joblib, pandas
from nilearn.maskers import NiftiMasker
maps = NiftiMasker("mask.nii.gz").fit_transform(sys.argv[2:])
pandas.DataFrame(joblib.load(sys.argv[1]).decision_function(maps)).stack().to_csv(sys.stdout)
"""


def training_and_prediction() -> Iterator[Row]:
    small = simulated(n=120, voxels=5000)
    for model in "ridge", "logistic", "joint":  # loads the kernels
        MultilabelDecoder(model).fit(small.features, small.truth)
    for data, n_new in (small, 1), (simulated(), 100):
        maps, truth = np.array(data.features), data.truth.astype(int)
        work = "tuning and training a {} decoder".format
        ridge, ours = timed(MultilabelDecoder("ridge").fit, maps, truth)
        pipeline = make_pipeline(Normalizer(), RidgeClassifierCV(0.5 / COSTS))
        theirs = cpu(pipeline.fit, maps, truth)
        yield Row(work("ridge"), data.name, ours, "`RidgeClassifierCV`", theirs)
        ours, theirs = cpu(MultilabelDecoder("logistic").fit, maps, truth), _logistic(maps, truth)
        yield Row(work("logistic"), data.name, ours, "`LogisticRegression`", theirs, SLICED)
        yield Row(work("joint"), data.name, cpu(MultilabelDecoder("joint").fit, maps, truth))
        yield _prediction(data, n_new, ridge, pipeline)


def _logistic(maps: np.ndarray, truth: np.ndarray) -> float:
    """One label and fold at every fifth C, scaled up to a grid search and refit of each label."""
    n, costs = len(maps) * (FOLDS - 1) // FOLDS, COSTS[::5]
    unit, label = Normalizer().transform(maps[:n]), truth[:n, truth.sum(axis=0).argmax()]
    each = np.mean([cpu(LogisticRegression(C=cost).fit, unit, label) for cost in costs])
    return float(each * truth.shape[1] * (FOLDS * len(COSTS) + 1))


def _mask(data: MapSet) -> Volume:
    image = nib.Nifti1Image.from_filename(as_images(data) / "mask.nii.gz")
    return Volume.of(image.get_fdata() > 0, image.affine)


def _prediction(data: MapSet, n_new: int, fitted: MultilabelDecoder, pipeline: Pipeline) -> Row:
    folder, saved = as_images(data), new_folder()
    labels = fitted.classes_.astype(str)
    Decoder(fitted.model, labels, fitted.predictor_, _mask(data), True).save(saved / "ours.npz")
    joblib.dump(pipeline, saved / "theirs.joblib")
    paths = sorted(folder.glob("map*.nii.gz"))[:n_new]
    ours = python("-c", VOXDECODE, "predict", saved / "ours.npz", *paths, folder=folder)
    theirs = python("-c", SAVED_PIPELINE, saved / "theirs.joblib", *paths, folder=folder)
    name = f"simulated, {n_new} × {data.features.shape[1]:,}"
    baseline, note = "`NiftiMasker` and a saved pipeline", ours.memory_against(theirs)
    return Row("`voxdecode predict`", name, ours.cpu, baseline, theirs.cpu, note)


def structured() -> Iterator[Row]:
    """One label, on two inner folds. Ours wraps SpaceNet, so a ratio near 1 is expected."""
    small, large = simulated(n=120, voxels=5000), simulated(n=240, voxels=20_000)
    for data, penalty in (small, "graph-net"), (small, "tv-l1"), (large, "graph-net"):
        maps, mask, inner = np.array(data.features), _mask(data), np.arange(len(data.gram)) % 2
        label = data.truth[:, data.truth.sum(axis=0).argmax()]
        ours = cpu(Structured(penalty, maps, mask, True).fit, label, inner)
        image = nib.Nifti1Image(mask.on_grid(np.ones(len(mask), np.int8)), mask.grid.affine)
        model = SpaceNetClassifier(penalty, mask=image, cv=PredefinedSplit(inner))
        theirs = cpu(model.fit, unmask(maps, image), label.astype(int))
        yield Row(f"{penalty}, one label", data.name, ours, "`SpaceNetClassifier`", theirs)
