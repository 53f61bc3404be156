# Look-ups for sources.smk.


def download_place(wildcards):
    return Place(**settings("cache", "mirror")(wildcards))
