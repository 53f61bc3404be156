# From a subject's runs or betas to labelled patterns.

from voxdecode.patterns.estimates import RECIPE_KEYS


include: "patterns_inputs.smk"


rule find_runs:
    input:
        subject_files,
        records=RECORDS,
    output:
        runs="<results>/{analysis}/work/runs/{subject}.json",
        excluded="<results>/{analysis}/work/runs/{subject}.excluded.json",
    log:
        "<results>/{analysis}/logs/find_runs/{subject}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        subject=subject_label,
        settings=run_settings,
        stamp=stamp(subject_files),
        code=code("find_runs"),
    script:
        "../../scripts/find_runs.py"


rule patterns:
    input:
        unpack(pattern_inputs),
        records=RECORDS,
    output:
        patterns="<results>/{analysis}/work/patterns/{subject}.npz",
        mean="<results>/{analysis}/work/patterns/{subject}_mean.nii.gz",
        counts="<results>/{analysis}/work/patterns/{subject}_counts.tsv",
        excluded="<results>/{analysis}/work/patterns/{subject}_excluded.tsv",
    log:
        "<results>/{analysis}/logs/patterns/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, lambda data: data.n_voxels * (data.n_samples + 1000) * 6e-6),
        runtime=scaled(10, lambda data: data.n_voxels * data.n_samples * 2e-8),
    params:
        subject=subject_label,
        betas=lambda wildcards: survey(wildcards).betas.get(subject_label(wildcards)),
        wanted=lambda wildcards: wanted_conditions(analysis(wildcards)),
        recipe=settings(*RECIPE_KEYS),
        exclude_runs=subject_exclusions,
        space=lambda wildcards: stated_space(analysis(wildcards)),
        stamp=stamp(subject_files),
        code=code("patterns"),
    script:
        "../../scripts/patterns.py"
