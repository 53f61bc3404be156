# Look-ups for maps.smk.

from voxdecode.inputs.surfaces.paths import files_of

from voxdecode.inputs.survey.maps import needs_gram

FEATURE_FILES = {
    "features": "<results>/{analysis}/work/features.npy",
    "space": "<results>/{analysis}/work/space.npz",
    "used": "<results>/{analysis}/work/coverage.npz",
    "coverage": "<results>/{analysis}/coverage.tsv",
}


def map_files(wildcards):
    named = named_files("samples", "mask", "mesh")(wildcards)
    return [*(file for path in named for file in files_of(path)), *survey(wildcards).images]


def gram_file(wildcards):
    """What `load_gram` reads."""
    name = "gram" if needs_gram(analysis(wildcards), survey(wildcards)) else "features"
    return f"<results>/{wildcards.analysis}/work/{name}.npy"
