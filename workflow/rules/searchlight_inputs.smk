# Look-ups for searchlight.smk.

from voxdecode.inputs.regions import mask_path, regions_of
from voxdecode.inputs.spaces import stated_space

SEARCHLIGHT_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv" for name in ("regions", "scores", "clusters", "null")
}


def search_masks(wildcards):
    regions = regions_of(analysis(wildcards))
    return [mask_path(region, subject_label(wildcards)) for region in regions]


def search_category(wildcards):
    named = {file_name(each.name): each for each in analysis(wildcards).categories}
    return named[wildcards.categories]


def search_job_size(wildcards):
    """Centres and permutations per job. Ridge spends little on each permutation once set up."""
    return (20_000, 1000) if analysis(wildcards).classifier == "ridge" else (1000, 100)


def search_chunks(wildcards):
    fitted = 1 + survey(wildcards).n_voxels // search_job_size(wildcards)[0]
    return analysis(wildcards).chunks or fitted


def searchlight_results(wildcards):
    given, chunks = analysis(wildcards), search_chunks(wildcards)
    axes = {
        "subject": [file_name(label) for label in survey(wildcards).subjects],
        "categories": [file_name(category.name) for category in given.categories],
        "chunk": [f"{number}of{chunks}" for number in range(1, chunks + 1)],
        "batch": batch_names(given.permutations, search_job_size(wildcards)[1]),
    }
    patterns = {
        "patterns": "work/patterns/{subject}.npz",
        "means": "work/patterns/{subject}_mean.nii.gz",
        "centres": "work/centres/{subject}.npz",
        "observed": "work/searchlight/{subject}/{categories}/{chunk}.npy",
        "nulls": "null/searchlight/{subject}/{categories}/{chunk}/{batch}.npy",
    }
    return {
        name: expand(
            f"<results>/{wildcards.analysis}/{pattern}",
            **{axis: values for axis, values in axes.items() if f"{{{axis}}}" in pattern},
        )
        for name, pattern in patterns.items()
    }


def search_megabytes(wildcards, attempt):
    """The patterns, a batch of spheres, a block of relabellings, and the chunk's scores."""
    data = survey(wildcards)
    patterns = data.n_samples * (4e-6 * data.n_voxels + 0.1 + 5e-6 * data.n_samples)
    scores = 6e-3 * data.n_voxels / search_chunks(wildcards)
    return int(1500 + patterns + scores) * 2 ** (attempt - 1)


def search_minutes(wildcards, attempt):
    """A generous bound, from 20 ms a sphere for ridge and 3 s for the rest."""
    given, data = analysis(wildcards), survey(wildcards)
    seconds = 0.02 if given.classifier == "ridge" else 3
    seconds *= max(1, data.n_samples / 700) ** 2 * max(1, given.radius / 6) ** 5
    return int(10 + seconds * data.n_voxels / search_chunks(wildcards) / 60) * 2 ** (attempt - 1)
