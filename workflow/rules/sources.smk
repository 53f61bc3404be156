"""Simulate or download data into `data/`, where later rules read it as they read a user's."""

from voxdecode.sources import planted


rule simulate_maps:
    output:
        multiext("<results>/{analysis}/data/", "samples.tsv", "labels.tsv", "mask.nii.gz"),
        directory("<results>/{analysis}/data/maps"),
        truth="<results>/{analysis}/data/truth.tsv",
    log:
        "<results>/{analysis}/logs/simulate_maps.log",
    wildcard_constraints:
        analysis=only("multilabel", source="simulated"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        seed=setting("seed"),
        code=code("simulate_maps"),
    script:
        "../../scripts/simulate_maps.py"


rule simulate_runs:
    output:
        [directory(f"<results>/{{analysis}}/data/sub-{label}") for label in planted.SUBJECTS],
        truth="<results>/{analysis}/data/truth.tsv",
    log:
        "<results>/{analysis}/logs/simulate_runs.log",
    wildcard_constraints:
        analysis=only("roi", "searchlight", source="simulated"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5),
    params:
        seed=setting("seed"),
        code=code("simulate_runs"),
    script:
        "../../scripts/simulate_runs.py"
