# Look-ups for maps.smk.


def named_files(*keys):
    """The files that these keys of an analysis name."""
    return lambda wildcards: [path for key in keys if (path := analysis(wildcards)[key])]


def map_files(wildcards):
    return [*named_files("samples", "mask")(wildcards), *survey(wildcards).images]
