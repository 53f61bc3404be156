"""What each source of maps holds, and the keys that go with it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.maps.labels import read_labels
from voxdecode.inputs.maps.samples import GROUPS, read_samples
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.maps import survey_design
from voxdecode.inputs.tables import TextTable, read_table
from voxdecode.sources.facts import OPENFMRI_LOADINGS, openfmri_study
from voxdecode.sources.simulated import planted

# Samples, voxels and labels, to size the jobs. A collection's are a guess.
SIZES = {
    "simulated": (120, 9_000, 6),
    "openfmri-components": (443, 453, 22),
    "openfmri-maps": (443, 240_000, 22),
    "neurovault": (2_000, 240_000, 50),
    "neurosynth": (14_300, 660, 50),
}
CONTRADICTING_KEYS = {
    "simulated": ("samples", "features", "collection"),
    "openfmri-components": ("samples", "features", "collection", "mask", "structured"),
    "openfmri-maps": ("samples", "features", "collection"),
    "neurovault": ("features",),
    "neurosynth": ("samples", "features", "collection", "labels", "mask", "subjects", "structured"),
}


def survey_maps_source(analysis: MultilabelAnalysis, data: str) -> Survey:
    """The user's own `labels` and `mask` win over the source's."""
    source = str(analysis.source)
    survey = Survey(list(_key_problems(analysis)))
    survey.n_samples, survey.n_voxels, survey.n_labels = SIZES[source]
    labels = None
    with noting(survey.problems):
        labels = read_labels(analysis.labels) if analysis.labels else None
    if analysis.mask:
        from voxdecode.inputs.masks import reference_mask  # nibabel is slow to import

        with noting(survey.problems):
            survey.n_voxels = reference_mask(analysis.mask, analysis.threshold).size
    with noting(survey.problems):
        if source == "neurovault":
            _survey_collection(analysis, labels, survey)
        elif source == "neurosynth":
            _survey_literature(analysis, survey)
        else:
            _survey_studies(analysis, survey)

    survey.settle(
        analysis, samples=f"{data}/samples.tsv", labels=analysis.labels or f"{data}/labels.tsv"
    )
    if source == "openfmri-components":
        survey.settle(analysis, features=f"{data}/features.npy")
    else:
        survey.images = [f"{data}/maps.nii.gz" if source == "neurosynth" else f"{data}/maps"]
    if source in ("neurovault", "openfmri-maps"):  # NeuroVault has checked what headers may omit
        survey.settle(analysis, space=analysis.space or "MNI152")
    if source in ("simulated", "neurosynth"):
        survey.settle(analysis, mask=analysis.mask or f"{data}/mask.nii.gz")
    return survey


def _key_problems(analysis: MultilabelAnalysis) -> Iterator[str]:
    source = str(analysis.source)
    for key in filter(vars(analysis).get, CONTRADICTING_KEYS[source]):
        yield f"'{key}' cannot go with `source: {source}`. Remove one of the two."
    for key in ("collection", "labels") if source == "neurovault" else ():
        if not getattr(analysis, key):
            yield f"`source: neurovault` needs the key '{key}'. Add it."


def _survey_collection(
    analysis: MultilabelAnalysis, labels: TextTable | None, survey: Survey
) -> None:
    """Unless the user lists the samples, only their contrasts are sure to be known."""
    survey.settle(analysis, selection=analysis.samples)
    survey.splits = ["contrast"]
    overview = Path(analysis.folder, "collection.tsv").resolve()
    for key in ("samples", "labels"):
        if getattr(analysis, key) and Path(getattr(analysis, key)).resolve() == overview:
            raise InputError(f"'{key}': {overview} is written anew by each download. Name a copy.")
    if analysis.samples:
        survey_design(read_samples(analysis.samples), labels, analysis, survey)


def _survey_literature(analysis: MultilabelAnalysis, survey: Survey) -> None:
    survey.splits = ["study"]
    if "subject" in (analysis.splits or []):
        survey.problems.append("Neurosynth's papers name no subjects. Set `splits: [study]`.")
    if "joint" in analysis.models:
        survey.problems.append("Neurosynth has too many maps for the model 'joint'. Remove it.")


def _survey_studies(analysis: MultilabelAnalysis, survey: Survey) -> None:
    subjects = analysis.subjects or []
    if analysis.source == "simulated":
        known = list(chain(*planted.STUDY_SUBJECTS.values()))
        unknown = [subject for subject in subjects if subject not in known]
    else:  # the download checks the subjects' numbers
        studies = read_table(OPENFMRI_LOADINGS)["study"]
        known = [f"{study}_sub01" for study in studies]
        unknown = [subject for subject in subjects if openfmri_study(subject) not in studies]
    survey.problems += [f"there is no subject '{s}'. {suggestion(s, known)}" for s in unknown]

    groups = {"subject": set(subjects), "study": set(map(openfmri_study, subjects))}
    survey.splits = [split for split in GROUPS if len(groups.get(split, ())) != 1]
    survey.problems += [
        f"the split '{split}' cannot run, as 'subjects' leaves only one {split}. Change either key."
        for split in analysis.splits or []
        if split in GROUPS and split not in survey.splits
    ]
