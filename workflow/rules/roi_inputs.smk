# Look-ups for roi.smk.

from voxdecode.runtime.batches import BATCH_SIZE

ROI_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in (
        *("accuracy", "inference", "scores", "null", "controls", "prevalence", "audit", "curves"),
        *("slopes", "predictions", "confusion", "regions", "counts", "excluded_runs"),
    )
}
REGION = "<results>/{analysis}/work/regions/{subject}/{roi}.npz"


def roi_files(wildcards, pattern, role=None, **more):
    """A file per subject and, where the pattern names them, per ROI and block: in that order."""
    axes = {
        "subject": [file_name(label) for label in survey(wildcards).subjects],
        "roi": roi_names(analysis(wildcards), role),
    }
    named = {key: values for key, values in (axes | more).items() if f"{{{key}}}" in pattern}
    return expand(f"<results>/{wildcards.analysis}/{pattern}", **named)


def roi_names(given, role):
    return [file_name(roi.name) for roi in given.rois if role in (None, roi.role)]


def variant_names(wildcards):
    variants = analysis(wildcards).variants
    return [f"{key}-{value}" for key, values in variants.items() for value in values or []]


def whole_region_results(wildcards, variant):
    batches = batch_names(analysis(wildcards).permutations)
    return {
        "wholes": roi_files(wildcards, f"work/whole/{variant}/{{subject}}/{{roi}}.npz"),
        "nulls": roi_files(
            wildcards, f"null/{variant}/{{subject}}/{{roi}}/{{batch}}.npy", batch=batches
        ),
    }


def roi_results(wildcards):
    given = analysis(wildcards)
    draws, permutations = batch_names(given.draws), batch_names(given.permutations)
    matched = "work/matched/{subject}/{roi}/{control}.npz"
    return whole_region_results(wildcards, "plain") | {
        "patterns": roi_files(wildcards, "work/patterns/{subject}.npz"),
        "counts": roi_files(wildcards, "work/patterns/{subject}_counts.tsv"),
        "excluded_runs": roi_files(wildcards, "work/patterns/{subject}_excluded.tsv"),
        "regions": roi_files(wildcards, "work/regions/{subject}/{roi}.tsv"),
        "sweeps": roi_files(wildcards, "work/sweeps/{subject}/{roi}/{batch}.npz", batch=draws),
        "audits": roi_files(wildcards, "null/audit/sub-{subject}/{batch}.npy", batch=permutations),
        "matched": roi_files(wildcards, matched, "target", control=roi_names(given, "control")),
    }


def variant_results(wildcards):
    return {"patterns": roi_files(wildcards, "work/patterns/{subject}.npz")} | {
        f"{kind} {variant}": files
        for variant in variant_names(wildcards)
        for kind, files in whole_region_results(wildcards, variant).items()
    }


def roi_report_files(wildcards):
    """What the report reads besides the plain analysis's tables."""
    variants = f"<results>/{wildcards.analysis}/variants.tsv"
    return [
        *roi_files(wildcards, "work/patterns/{subject}_mean.nii.gz"),
        *roi_files(wildcards, "work/regions/{subject}/{roi}.nii.gz"),
        *([variants] if variant_names(wildcards) else []),
    ]


def decoding_megabytes(data):
    """A region as large as the brain, and copies of its Gram matrix."""
    return 1.6e-5 * data.n_samples * data.n_voxels + 5e-5 * data.n_samples**2


def decoding_minutes(data):
    """A generous bound for a hundred cross-validations."""
    return 10 * (data.n_samples / 700) ** 2.5


def gathering_megabytes(wildcards, attempt):
    """Every draw and every prediction is a row in memory, as is every permutation."""
    given, data = analysis(wildcards), survey(wildcards)
    cells = len(data.subjects) * len(given.rois) * len(given.categories)
    rows = data.n_samples + given.draws * len(given.fractions) + given.permutations / 4
    return int(1000 + 4e-4 * cells * rows) * 2 ** (attempt - 1)
