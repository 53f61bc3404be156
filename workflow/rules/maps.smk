# From tables and maps, or a feature matrix, to the design and the Gram matrix.


include: "maps_inputs.smk"


ruleorder: mask_maps > take_features


rule design:
    input:
        samples=setting("samples"),
        labels=setting("labels"),
        used=FEATURE_FILES["used"],
    output:
        "<results>/{analysis}/work/design.npz",
    log:
        "<results>/{analysis}/logs/design.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        subjects=setting("subjects"),
    script:
        "../../scripts/design.py"


rule mask_maps:
    input:
        map_files,
    output:
        **FEATURE_FILES,
    log:
        "<results>/{analysis}/logs/mask_maps.log",
    wildcard_constraints:
        analysis=only("multilabel", features=None),
    conda:
        ENVIRONMENT
    resources:
        **needs("mask_maps"),
    params:
        settings=settings("samples", "mask", "threshold", "space", "mesh", "subjects", "simulated"),
    script:
        "../../scripts/mask_maps.py"


rule take_features:
    input:
        named_files("samples", "features"),
    output:
        **FEATURE_FILES,
    log:
        "<results>/{analysis}/logs/take_features.log",
    wildcard_constraints:
        analysis=only("multilabel"),
    conda:
        ENVIRONMENT
    resources:
        **needs("take_features"),
    params:
        settings=settings("samples", "features", "subjects", "simulated"),
    script:
        "../../scripts/take_features.py"


rule gram:
    input:
        "<results>/{analysis}/work/features.npy",
    output:
        "<results>/{analysis}/work/gram.npy",
    log:
        "<results>/{analysis}/logs/gram.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: 1 + survey(wildcards).n_samples // 1000
    resources:
        **needs("gram"),
    script:
        "../../scripts/gram.py"
