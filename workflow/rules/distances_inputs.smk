# Look-ups for distances.smk, and for the rules that take its results.

SPHERE_FITS = "<results>/{analysis}/work/sphere_fits/{subject}.npz"
MODEL_MAPS = "<results>/{analysis}/work/model_maps.npz"


def model_files(wildcards):
    return [model.matrix for model in analysis(wildcards).rsa]


def model_maps(wildcards):
    """What the job that fills maps/ is to add to it."""
    given = analysis(wildcards)
    if given.rsa and given.kind == "searchlight":
        return [*subject_paths(wildcards, SPHERE_FITS), *expand(MODEL_MAPS, **wildcards)]
    return expand(MODEL_MAPS, **wildcards) if given.rsa and given.atlas else []


def distance_tables(wildcards):
    """What a report reads of distances and models."""
    given = analysis(wildcards)
    names = ["rsa", "rsa_models"] if given.rsa else []
    if given.kind == "roi" and (given.rsa or given.measure == "distance"):
        names += ["mean_distances", *(["rsa_comparisons"] if given.rsa else [])]
    return expand("<results>/{analysis}/{name}.tsv", **wildcards, name=names)
