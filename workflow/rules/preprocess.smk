# From a subject's raw runs to 3 mm MNI space, for `preprocess: true`.


include: "preprocess_inputs.smk"


# A second list, which ignores the events, so that correcting them registers nothing again.
use rule find_runs as find_scans with:
    input:
        subject_scans,
    output:
        runs=SCANS,
        excluded=temp("<results>/{analysis}/work/preprocessed/{subject}/excluded.json"),
    log:
        "<results>/{analysis}/logs/find_scans/{subject}.log",
    params:
        subject=subject_label,
        settings=run_settings,


rule realign:
    input:
        runs=SCANS,
        scans=subject_scans,
    output:
        matrices="<results>/{analysis}/work/preprocessed/{subject}/motion.npz",
        motion="<results>/{analysis}/work/preprocessed/{subject}/motion.tsv",
        mean="<results>/{analysis}/work/preprocessed/{subject}/mean.nii.gz",
    log:
        "<results>/{analysis}/logs/realign/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("realign"),
    script:
        "../../scripts/realign.py"


rule normalise:
    input:
        runs=SCANS,
        mean="<results>/{analysis}/work/preprocessed/{subject}/mean.nii.gz",
    output:
        positions="<results>/{analysis}/work/preprocessed/{subject}/mni_to_anatomy.nii.gz",
        image="<results>/{analysis}/work/preprocessed/{subject}/normalised.nii.gz",
        quality="<results>/{analysis}/work/preprocessed/{subject}/normalisation.tsv",
    log:
        "<results>/{analysis}/logs/normalise/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("normalise"),
    script:
        "../../scripts/normalise.py"


rule coregister:
    input:
        runs=SCANS,
        mean="<results>/{analysis}/work/preprocessed/{subject}/mean.nii.gz",
        positions="<results>/{analysis}/work/preprocessed/{subject}/mni_to_anatomy.nii.gz",
    output:
        positions="<results>/{analysis}/work/preprocessed/{subject}/mni_to_mean.nii.gz",
        image="<results>/{analysis}/work/preprocessed/{subject}/coregistered.nii.gz",
        quality="<results>/{analysis}/work/preprocessed/{subject}/coregistration.tsv",
    log:
        "<results>/{analysis}/logs/coregister/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("coregister"),
    script:
        "../../scripts/coregister.py"


rule resample:
    input:
        runs=SCANS,
        matrices="<results>/{analysis}/work/preprocessed/{subject}/motion.npz",
        motion="<results>/{analysis}/work/preprocessed/{subject}/motion.tsv",
        mean="<results>/{analysis}/work/preprocessed/{subject}/mean.nii.gz",
        positions="<results>/{analysis}/work/preprocessed/{subject}/mni_to_mean.nii.gz",
    output:
        func=directory("<results>/{analysis}/work/preprocessed/{subject}/func"),
        mask="<results>/{analysis}/work/preprocessed/{subject}/mask.nii.gz",
    log:
        "<results>/{analysis}/logs/resample/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("resample"),
    script:
        "../../scripts/resample.py"


rule list_preprocessed:
    input:
        runs="<results>/{analysis}/work/runs/{subject}.json",
        func="<results>/{analysis}/work/preprocessed/{subject}/func",
        mask="<results>/{analysis}/work/preprocessed/{subject}/mask.nii.gz",
    output:
        "<results>/{analysis}/work/preprocessed/{subject}/runs.json",
    log:
        "<results>/{analysis}/logs/list_preprocessed/{subject}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/list_preprocessed.py"
