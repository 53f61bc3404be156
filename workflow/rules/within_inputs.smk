# Look-ups that regions, parcels and spheres share.

from voxdecode.costs.scoring import AUDIT_BATCH
from voxdecode.inputs.surfaces.paths import files_of
from voxdecode.runtime.batches import NO_BATCH, chunk_names
from voxdecode.within.measures import SCORING_KEYS

PATTERNS = "<results>/{analysis}/work/patterns/{subject}.npz"
AUDIT = "<results>/{analysis}/null/audit/{subject}/{batch}.npy"
GATHERING_KEYS = ("folder", "measure", "categories", "permutations", "alpha", "atlas", "simulated")


def subject_labels(wildcards):
    return list(survey(wildcards).subjects)


def subject_names(wildcards):
    return [file_name(label) for label in subject_labels(wildcards)]


def subject_paths(wildcards, pattern, **more):
    """A path for each subject, and within a subject for each of the other values."""
    return expand(pattern, analysis=wildcards.analysis, subject=subject_names(wildcards), **more)


def of_subjects(pattern):
    return lambda wildcards: subject_paths(wildcards, pattern)


def relabelling_batches(wildcards, size):
    """The true labels are scored with each batch, or alone if there is none."""
    return batch_names(analysis(wildcards).permutations, size) or [NO_BATCH]


def audit_files(wildcards):
    batches = batch_names(analysis(wildcards).permutations, AUDIT_BATCH)
    return subject_paths(wildcards, AUDIT, batch=batches)


def all_files(paths):
    """A path with {hemi} stands for two files."""
    return [file for path in paths for file in files_of(path)]


def atlas_files(wildcards, labels):
    given = analysis(wildcards)
    images = [given.atlas.replace("{subject}", label) for label in labels] if given.atlas else []
    return all_files([*dict.fromkeys(images), given.atlas_names])
