# From a subject's raw runs to 3 mm MNI space, for `preprocess: true`.


include: "preprocess_inputs.smk"


# A second list, which ignores the events, so that correcting them registers nothing again.
use rule find_runs as find_scans with:
    input:
        subject_scans,
        records=RECORDS,
    output:
        runs=SCANS,
        excluded=temp(PREPROCESSED + "/excluded.json"),
    log:
        "<results>/{analysis}/logs/find_scans/{subject}.log",
    params:
        subject=subject_label,
        settings=run_settings,
        stamp=stamp(subject_scans),
        code=code("find_runs"),


rule realign:
    input:
        runs=SCANS,
        scans=subject_scans,
    output:
        matrices=PREPROCESSED + "/motion.npz",
        motion=PREPROCESSED + "/motion.tsv",
        mean=PREPROCESSED + "/mean.nii.gz",
    log:
        "<results>/{analysis}/logs/realign/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10, preprocessing_minutes),
    params:
        stamp=stamp(subject_scans),
        code=code("realign"),
    script:
        "../../scripts/realign.py"


rule normalise:
    input:
        runs=SCANS,
        mean=PREPROCESSED + "/mean.nii.gz",
    output:
        positions=PREPROCESSED + "/mni_to_anatomy.nii.gz",
        image=PREPROCESSED + "/normalised.nii.gz",
        quality=PREPROCESSED + "/normalisation.tsv",
    log:
        "<results>/{analysis}/logs/normalise/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        code=code("normalise"),
    script:
        "../../scripts/normalise.py"


rule coregister:
    input:
        runs=SCANS,
        mean=PREPROCESSED + "/mean.nii.gz",
        positions=PREPROCESSED + "/mni_to_anatomy.nii.gz",
    output:
        positions=PREPROCESSED + "/mni_to_mean.nii.gz",
        image=PREPROCESSED + "/coregistered.nii.gz",
        quality=PREPROCESSED + "/coregistration.tsv",
    log:
        "<results>/{analysis}/logs/coregister/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        code=code("coregister"),
    script:
        "../../scripts/coregister.py"


rule resample:
    input:
        runs=SCANS,
        matrices=PREPROCESSED + "/motion.npz",
        motion=PREPROCESSED + "/motion.tsv",
        mean=PREPROCESSED + "/mean.nii.gz",
        positions=PREPROCESSED + "/mni_to_mean.nii.gz",
    output:
        func=directory(PREPROCESSED + "/func"),
        mask=PREPROCESSED + "/mask.nii.gz",
    log:
        "<results>/{analysis}/logs/resample/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10, preprocessing_minutes),
    params:
        code=code("resample"),
    script:
        "../../scripts/resample.py"


rule list_preprocessed:
    input:
        runs="<results>/{analysis}/work/runs/{subject}.json",
        func=PREPROCESSED + "/func",
        mask=PREPROCESSED + "/mask.nii.gz",
    output:
        PREPROCESSED + "/runs.json",
    log:
        "<results>/{analysis}/logs/list_preprocessed/{subject}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("list_preprocessed"),
    script:
        "../../scripts/list_preprocessed.py"
