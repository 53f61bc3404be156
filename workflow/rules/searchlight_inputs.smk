# Look-ups for searchlight.smk.

from voxdecode.costs.searchlight import Search
from voxdecode.costs.steps import LARGEST_BATCH
from voxdecode.inputs.regions import mask_path, regions_of
from voxdecode.inputs.spaces import stated_space
from voxdecode.runtime.batches import BATCH_SIZE, batch_range

SEARCHLIGHT_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in ("regions", "scores", "clusters", "null", "audit")
}
CENTRES = "<results>/{analysis}/work/centres/{subject}.npz"


def search_masks(wildcards):
    regions = regions_of(analysis(wildcards))
    return all_files(mask_path(region, subject_label(wildcards)) for region in regions)


def search_atlases(wildcards):
    return atlas_files(wildcards, subject_labels(wildcards))


def search_space(wildcards):
    return "native" if survey(wildcards).is_native else stated_space(analysis(wildcards))


def search_category(wildcards):
    named = {file_name(each.name): each for each in analysis(wildcards).categories}
    return named[wildcards.categories]


def search(wildcards):
    return Search.of(search_category(wildcards), analysis(wildcards), survey(wildcards))


def stored_chunks(wildcards):
    return search(wildcards).subject_chunks if search(wildcards).is_costly else 0


def stored_nulls(wildcards):
    """The files that a pooling job reads in place of scoring: by subject, chunk and batch."""
    own = batch_range(wildcards.batch)
    batches = [name for name in batch_names(own.stop, BATCH_SIZE) if batch_range(name).start in own]
    return subject_paths(
        wildcards,
        "<results>/{analysis}/null/subjects/{subject}/{categories}/{chunk}/{batch}.npy",
        categories=wildcards.categories,
        chunk=chunk_names(stored_chunks(wildcards)),
        batch=batches or [NO_BATCH],
    )


def pooled_nulls(wildcards):
    pattern = "<results>/{analysis}/null/pooled/{categories}/{chunk}/{batch}.npz"
    return expand(pattern, **wildcards, chunk=chunk_names(search(wildcards).pooled_chunks))


def search_evidence(wildcards):
    return expand(
        "<results>/{analysis}/work/evidence/{categories}/{batch}.npz",
        analysis=wildcards.analysis,
        categories=[file_name(category.name) for category in analysis(wildcards).categories],
        batch=relabelling_batches(wildcards, LARGEST_BATCH),
    )
