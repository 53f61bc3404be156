# Look-ups for sources.smk.


def download_place(wildcards):
    return Place(**settings("cache", "mirror")(wildcards))


def fingerprints(*tables):
    """Tables in config/ count by their content, so that reinstalling reruns nothing."""
    return [code_fingerprint(table) for table in tables]
