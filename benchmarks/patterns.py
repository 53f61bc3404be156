"""From runs to patterns: volumes, and betas per trial or per run."""

from collections.abc import Iterator
from pathlib import Path

import nibabel as nib
import pandas as pd
from nilearn.glm.first_level import FirstLevelModel

from benchmarks.baselines.regions import REPETITION_TIME
from benchmarks.inputs import HAXBY_NAME, haxby_analysis, haxby_bids, mask_of, simulated_bids
from benchmarks.measure import BOTH_SLICED, Row, cpu, python, snakemake, timed, warm_cpu
from voxdecode.inputs.bold.runs import Run
from voxdecode.patterns.estimates import BETAS_HIGH_PASS, Recipe
from voxdecode.patterns.from_runs import from_runs

BASELINE = "import sys, benchmarks.baselines.regions as r; r.read_patterns(*sys.argv[1:])"


def _subjects() -> Iterator[tuple[str, Path, Path]]:
    yield f"{HAXBY_NAME}, 12 runs", haxby_bids(), mask_of(haxby_bids(), "slice")
    bids = simulated_bids((40, 64, 64))
    yield "simulated, 1,452 volumes of 40 × 64 × 64", bids, mask_of(bids, "all")


def volumes() -> Iterator[Row]:
    for name, bids, mask in _subjects():
        analysis = haxby_analysis(bids=str(bids), rois=[{"name": "all", "mask": str(mask)}])
        ours = snakemake(analysis, "work/patterns/1.npz")
        theirs = python("-c", BASELINE, bids, mask)
        work, note = "runs to patterns, through Snakemake", ours.memory_against(theirs)
        yield Row(work, name, ours.cpu, "nibabel and numpy", theirs.cpu, note)


def betas() -> Iterator[Row]:
    """One run from its file, times the number of runs. Each of its eight blocks is a trial."""
    for name, bids, mask in _subjects():
        paths = sorted(bids.glob("sub-1/func/*_bold.nii.gz"))
        table = str(paths[0]).replace("bold.nii.gz", "events.tsv")
        run = Run(
            "run", "objectviewing", "", str(paths[0]), table, REPETITION_TIME, brain_mask=str(mask)
        )
        events = pd.read_csv(table, sep="\t")
        image, reading = timed(_read, paths[0])
        # Least squares separate takes a model per trial: that trial, and all the others.
        one_trial = events.assign(trial_type=["trial", *["others"] * (len(events) - 1)])
        baselines = {
            "trial-betas": len(events) * warm_cpu(_nilearn, image, mask, one_trial, ["trial"]),
            "run-betas": cpu(_nilearn, image, mask, events, list(events["trial_type"])),
        }
        for kind, fitting in baselines.items():
            recipe = Recipe(list(events["trial_type"]), kind)
            ours, theirs = warm_cpu(from_runs, "1", [run], recipe), reading + fitting
            baseline, n = "nilearn's `FirstLevelModel`", len(paths)
            yield Row(f"`{kind}`", name, n * ours, baseline, n * theirs, BOTH_SLICED)


def _read(path: Path) -> nib.Nifti1Image:
    image = nib.Nifti1Image.from_filename(path)
    return nib.Nifti1Image(image.get_fdata(dtype="f4"), image.affine)


def _nilearn(image: nib.Nifti1Image, mask: Path, events: pd.DataFrame, wanted: list[str]) -> None:
    same = {"hrf_model": "spm", "high_pass": BETAS_HIGH_PASS, "noise_model": "ols"}
    model = FirstLevelModel(REPETITION_TIME, mask_img=mask, **same).fit(image, events)
    for condition in wanted:
        model.compute_contrast(condition, output_type="effect_size")
