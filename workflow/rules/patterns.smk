# From a subject's runs or betas to labelled patterns.

from voxdecode.patterns.estimates import RECIPE_KEYS


include: "patterns_inputs.smk"


rule find_runs:
    input:
        subject_files,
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
    script:
        "../../scripts/find_runs.py"


rule patterns:
    input:
        unpack(pattern_inputs),
    output:
        patterns="<results>/{analysis}/work/patterns/{subject}.npz",
        mean="<results>/{analysis}/work/patterns/{subject}_mean.npy",
        counts="<results>/{analysis}/work/patterns/{subject}_counts.tsv",
        excluded="<results>/{analysis}/work/patterns/{subject}_excluded.tsv",
    log:
        "<results>/{analysis}/logs/patterns/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("patterns"),
    params:
        subject=subject_label,
        betas=lambda wildcards: survey(wildcards).betas.get(subject_label(wildcards)),
        wanted=lambda wildcards: wanted_conditions(analysis(wildcards)),
        recipe=settings(*RECIPE_KEYS),
        exclude_runs=subject_exclusions,
        mesh=setting("mesh"),
        space=lambda wildcards: stated_space(analysis(wildcards)),
    script:
        "../../scripts/patterns.py"
