# Look-ups for maps.smk.


def map_files(wildcards):
    return [*named_files("samples", "mask")(wildcards), *survey(wildcards).images]
