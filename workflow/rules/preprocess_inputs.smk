# Look-ups for preprocess.smk.

SCANS = "<results>/{analysis}/work/preprocessed/{subject}/scans.json"


def subject_scans(wildcards):
    return [path for path in subject_files(wildcards) if not path.endswith(".tsv")]


def preprocessing_files(wildcards):
    """What `preprocessing_section` reads."""
    names = (
        "motion.tsv normalisation.tsv normalised.nii.gz "
        "coregistration.tsv coregistered.nii.gz mask.nii.gz"
    )
    subjects = survey(wildcards).subjects if analysis(wildcards).preprocess else []
    return expand(
        "<results>/{analysis}/work/preprocessed/{subject}/{name}",
        analysis=wildcards.analysis,
        subject=[file_name(label) for label in subjects],
        name=names.split(),
    )
