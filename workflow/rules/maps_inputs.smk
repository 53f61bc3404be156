# Look-ups for maps.smk.

FEATURE_FILES = {
    "features": "<results>/{analysis}/work/features.npy",
    "space": "<results>/{analysis}/work/space.npz",
    "used": "<results>/{analysis}/work/coverage.npz",
    "coverage": "<results>/{analysis}/coverage.tsv",
}


def map_files(wildcards):
    return [*named_files("samples", "mask")(wildcards), *survey(wildcards).images]
