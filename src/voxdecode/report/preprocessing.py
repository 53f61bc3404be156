"""The report's section on preprocessing: a table of all subjects, and two figures of each."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from voxdecode.inputs.bold.confounds import MOTION
from voxdecode.inputs.mni import NORMALISED_MM
from voxdecode.locations import file_name
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume
from voxdecode.report.page import Figure, Section, Table, number, percent
from voxdecode.report.style import COLOURS, GREY, panels
from voxdecode.tidy import read_tidy
from voxdecode.words import listing

LARGE_DISPLACEMENT = 0.5  # mm
WEAK_AGREEMENT = 0.3
CUTS = ((0, -46), (0, 6), (1, -20), (2, -16), (2, 8), (2, 44))  # axis, and MNI millimetres


@dataclass(frozen=True)
class _Subject:
    label: str
    folder: Path

    @property
    def has_t1(self) -> bool:
        return bool(self.table("normalisation")["scan"].item() == "T1")

    @property
    def is_weak(self) -> bool:
        return any(self.agreement(s) < WEAK_AGREEMENT for s in ("normalisation", "coregistration"))

    def table(self, name: str) -> pd.DataFrame:
        return read_tidy(self.folder / f"{name}.tsv")

    def image(self, name: str) -> Volume:
        return Volume.load(self.folder / f"{name}.nii.gz")

    def agreement(self, step: str) -> float:
        return float(self.table(step)["agreement"].item())


def preprocessing_section(folder: str | Path, subjects: list[str]) -> Section:
    """`folder` is the analysis's own, and `subjects` are the labels as the user wrote them."""
    everyone = _subjects(folder, subjects)
    summary = Table(
        "preprocessing",
        "Motion and registration. FD is framewise displacement. Agreement is the correlation of "
        "fine structure inside the brain, before any warp; a failed registration is near 0.",
        pd.DataFrame([_summary(subject) for subject in everyone]),
    )
    figures = [draw(subject) for subject in everyone for draw in (_motion, _registration)]
    return Section("Preprocessing", [*preprocessing_notices(folder, subjects), summary, *figures])


def preprocessing_notices(folder: str | Path, subjects: list[str]) -> list[str]:
    """A sentence on the registrations that passed their checks narrowly, if there are any."""
    weak = [subject.label for subject in _subjects(folder, subjects) if subject.is_weak]
    notice = (
        f"Registration is weak (agreement under {WEAK_AGREEMENT}) for subject {listing(weak)}. "
        "Check the registration figures, and that the T1 and the runs are of one person."
    )
    return [notice] if weak else []


def preprocessing_methods(folder: str | Path, subjects: list[str]) -> str:
    """The paragraph for the report's methods."""
    without = [subject.label for subject in _subjects(folder, subjects) if not subject.has_t1]
    by_t1 = (
        "The mean EPI was coregistered to the T1 by normalised mutual information, and the T1 was "
        "normalised. "
    )
    by_epi = f"For subject {listing(without)}, with no T1, the mean EPI was normalised. "
    return (
        "Each subject's volumes were realigned rigidly, within and between runs. "
        + (by_t1 if len(without) < len(subjects) else "")
        + (by_epi if without else "")
        + "Normalisation to the ICBM152 2009a symmetric template was affine, then diffeomorphic, "
        f"by local correlation (greedy {version('picsl-greedy')}). The transforms were composed, "
        "and each volume was resampled once, by cubic splines, to 3 mm. There was no smoothing, "
        "slice-timing correction or distortion correction."
    )


def _subjects(folder: str | Path, labels: list[str]) -> list[_Subject]:
    return [_Subject(s, Path(folder) / "work" / "preprocessed" / file_name(s)) for s in labels]


def _summary(subject: _Subject) -> dict[str, str]:
    displacement = subject.table("motion")["framewise_displacement"].dropna()
    covered = subject.image("mask").values[template("brain", NORMALISED_MM).values > 0.5]
    return {
        "Subject": subject.label,
        "Mean FD (mm)": number(displacement.mean()),
        "Largest FD (mm)": number(displacement.max()),
        f"FD over {LARGE_DISPLACEMENT} mm": percent((displacement > LARGE_DISPLACEMENT).mean()),
        "Normalised by": "T1" if subject.has_t1 else "mean EPI",
        "Agreement with template": number(subject.agreement("normalisation")),
        "Agreement of EPI and T1": number(subject.agreement("coregistration")),
        "Brain covered": percent(covered.mean()),
    }


def _motion(subject: _Subject) -> Figure:
    table = subject.table("motion")
    figure, axes = panels(3, height=1.05, sharex=True)
    shifts, angles, displacement = axes[:, 0]
    shifts.plot(table[list(MOTION[:3])], linewidth=0.8, label=list("xyz"))
    angles.plot(np.degrees(table[list(MOTION[3:])]), linewidth=0.8)
    displacement.plot(table["framewise_displacement"], linewidth=0.8, color="black")
    displacement.axhline(LARGE_DISPLACEMENT, color=GREY, linewidth=0.6, linestyle="--")
    displacement.set(xlabel="Volume", xlim=(0, len(table) - 1), ylim=(0, None))
    for ax, label in zip(axes[:, 0], ("Shift (mm)", "Rotation (°)", "FD (mm)"), strict=True):
        ax.set_ylabel(label)
        for start in np.flatnonzero(table["volume"] == 0)[1:]:
            ax.axvline(start - 0.5, color=GREY, linewidth=0.4)
    figure.legend(loc="outside right upper")
    caption = (
        f"Subject {subject.label}: head motion since the first volume. Upright lines divide the "
        f"runs, and the dashed line marks a framewise displacement of {LARGE_DISPLACEMENT} mm."
    )
    return Figure(f"motion_{subject.folder.name}", caption, figure)


def _registration(subject: _Subject) -> Figure:
    epi, mni = subject.image("coregistered"), template("t1", 2)
    rows = [("Mean EPI, with the template's outlines", epi, mni)]
    if subject.has_t1:
        t1 = subject.image("normalised")
        rows = [("Mean EPI, with the T1's outlines", epi, t1)]
        rows += [("T1, with the template's outlines", t1, mni)]
    caption = (
        f"Subject {subject.label}: registration, in MNI space. The outlines of the white matter "
        "(orange) and of the template's brain (blue) should follow the image beneath them. In "
        "coronal and axial slices, the subject's left is on the left."
    )
    return Figure(f"registration_{subject.folder.name}", caption, _overlays(rows))


def _overlays(rows: list[tuple[str, Volume, Volume]]) -> matplotlib.figure.Figure:
    """Each row is a title, an image, and the T1-weighted image whose outlines go over it."""
    brain = template("brain", 2)
    widths = [np.delete(brain.shape, axis)[0] for axis, _ in CUTS]
    figure, axes = panels(len(rows), len(CUTS), height=1.55, width_ratios=widths)
    for row, (title, image, outlined) in zip(axes, rows, strict=True):
        brightest = np.quantile(image.values[brain.values > 0.5], 0.995)
        white = _white_matter(outlined, brain)
        for ax, cut in zip(row, CUTS, strict=True):
            ax.imshow(_cut(image, *cut), cmap="gray", origin="lower", vmin=0, vmax=brightest)
            _outline(ax, _cut(brain, *cut) - 0.5, COLOURS[5])
            _outline(ax, _cut(white, *cut), COLOURS[4])
            ax.set(xticks=[], yticks=[], xlabel=f"{'xyz'[cut[0]]} = {cut[1]}", frame_on=False)
            ax.set_anchor("S")
        row[0].set_title(title, loc="left").set_in_layout(False)
    return figure


def _white_matter(t1: Volume, brain: Volume) -> Volume:
    """Positive where the brain is brighter than its surroundings, whatever the shading."""
    return t1.with_values(t1.values * brain.values - 1.1 * t1.local_mean(brain.values > 0.5, 20))


def _cut(volume: Volume, axis: int, mm: float) -> np.ndarray:
    return volume.values.take(round(volume.indices(np.full(3, mm))[axis]), axis).T


def _outline(ax: Axes, values: np.ndarray, colour: str) -> None:
    ax.contour(values, levels=[0], colors=[colour], linewidths=0.4)
