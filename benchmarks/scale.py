"""Atlases and searchlights through Snakemake, beside the release that came before one engine.

Each side makes its patterns first, off the clock, and is then timed up to scores.tsv.
"""

import subprocess
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from benchmarks.measure import ROOT, SLICED, Row, Usage, new_folder, python, write_config

RELEASE = "4ffa3cf"
RUNS = 10
# Each condition's betas in a run
RUN_WISE, TRIALS, ODDBALL = (1,) * 6, (4,) * 6, (14, 6)
AFFINE = nib.affines.from_matvec(2 * np.eye(3), [-30, -60, -10])


@cache
def release() -> Path:
    folder = new_folder()
    subprocess.run(["git", "archive", "-o", folder / "tree.tar", RELEASE], cwd=ROOT, check=True)
    with tarfile.open(folder / "tree.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder


def betas(subjects: int, shape: tuple[int, ...], counts: tuple[int, ...]) -> str:
    """Smooth noise."""
    folder, rng, rows = new_folder(), np.random.default_rng(0), []
    for subject, run in np.ndindex(subjects, RUNS):
        for condition in rng.permutation(np.arange(len(counts)).repeat(counts)):
            path = f"{len(rows)}.nii"
            save(folder / path, gaussian_filter(rng.standard_normal(shape), 1))
            rows.append((path, f"s{subject}", run + 1, f"c{condition}"))
    table = pd.DataFrame(rows, columns=["path", "subject", "run", "condition"])
    table.to_csv(folder / "betas.tsv", sep="\t", index=False)
    return str(folder / "betas.tsv")


def described(counts: tuple[int, ...]) -> str:
    kind = "equal" if len(set(counts)) == 1 else "unequal"
    return f"{RUNS * sum(counts)} betas of {len(counts)} {kind} classes"


def save(path: Path, values: np.ndarray) -> str:
    image = nib.Nifti1Image(values.astype(np.float32), AFFINE)
    image.set_sform(AFFINE, "mni")
    image.to_filename(path)
    return str(path)


def run(root: Path, analysis: dict[str, Any], subjects: int) -> tuple[Usage, float]:
    """Also returns the megabytes that the timed jobs left behind."""
    config = write_config(analysis | {"name": "bench"})
    folder = config.parent / "results" / "bench"
    options = "--snakefile", root / "Snakefile", "--configfile", config, "--cores", "1"
    variables = {"PYTHONPATH": str(root / "src")}

    def make(*targets: Path) -> Usage:
        return python(
            "-m", "snakemake", *targets, *options, folder=config.parent, variables=variables
        )

    def megabytes() -> float:
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6

    make(*(folder / f"work/patterns/s{number}.npz" for number in range(subjects)))
    before = megabytes()
    return make(folder / "scores.tsv"), megabytes() - before


@cache
def compile_kernels() -> None:
    tiny = {"betas": betas(1, (4, 4, 4), RUN_WISE), "permutations": 20}
    ball = [{"name": "ball", "center": [-28, -58, -8], "radius": 4}]
    for root in (ROOT, release()):
        run(root, tiny | {"kind": "searchlight"}, 1)
    run(release(), tiny | {"kind": "roi", "rois": ball, "draws": 1}, 1)


def atlas(subjects: int = 3, shape: tuple[int, ...] = (40, 40, 32)) -> Iterator[Row]:
    """Each side runs its defaults, so the release also sweeps. It gets one subject and parcel."""
    compile_kernels()
    labels = 1 + np.ravel_multi_index(np.indices(shape) // 8, np.array(shape) // 8)
    path, count = save(new_folder() / "atlas.nii", labels), labels.max()
    for counts in RUN_WISE, TRIALS:
        analysis = {"kind": "roi", "betas": betas(subjects, shape, counts)}
        ours = run(ROOT, analysis | {"atlas": path}, subjects)[0].cpu
        rois = [{"name": f"p{n}", "mask": path, "labels": [n]} for n in (1, 2)]
        one, two = (
            run(release(), analysis | {"rois": rois[:n], "subjects": ["s0"]}, 1)[0].cpu
            for n in (1, 2)
        )
        size = f"{subjects} subjects, {count} parcels of 512 voxels"
        size += f", {described(counts)}"
        theirs = one + (two - one) * (subjects * count - 1)
        yield Row("atlas, 1000 permutations", size, ours, "the release", theirs, SLICED)


def searchlight(subjects: int = 6, shape: tuple[int, ...] = (20, 20, 16)) -> Iterator[Row]:
    """At 2 mm. The release gets two subjects and a tenth of the centres, and then a twentieth."""
    compile_kernels()
    for counts, permutations in (RUN_WISE, 1000), (TRIALS, 1000), (ODDBALL, 1000), (RUN_WISE, 0):
        analysis = {"kind": "searchlight", "betas": betas(subjects, shape, counts)}
        analysis |= {"permutations": permutations}
        ours, our_disk = run(ROOT, analysis, subjects)
        slices = []
        for share in (0.1, 0.05):
            chosen = np.random.default_rng(0).permutation(np.prod(shape)) < share * np.prod(shape)
            mask = save(new_folder() / "centres.nii", chosen.reshape(shape))
            usage, disk = run(
                release(), analysis | {"search_mask": mask, "subjects": ["s0", "s1"]}, 2
            )
            slices.append(np.array([usage.cpu, disk]))
        theirs, their_disk = slices[0] + (slices[0] - slices[1]) / 0.05 * (subjects / 2 - 0.1)
        size = f"{subjects} subjects, {np.prod(shape):,} centres, {described(counts)}"
        note = f"{our_disk:.1f} MB of disk against {their_disk:.1f} MB; {SLICED}"
        work = f"searchlight, {permutations} permutations"
        yield Row(work, size, ours.cpu, "the release", theirs, note)
