# From tables and maps, or a feature matrix, to the design and the Gram matrix.


include: "maps_inputs.smk"


ruleorder: mask_maps > take_features


rule design:
    input:
        samples=setting("samples"),
        labels=setting("labels"),
        used=FEATURE_FILES["used"],
        records=RECORDS,
    output:
        "<results>/{analysis}/work/design.npz",
    log:
        "<results>/{analysis}/logs/design.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        subjects=setting("subjects"),
        stamp=stamp(named_files("samples", "labels")),
        code=code("design"),
    script:
        "../../scripts/design.py"


rule mask_maps:
    input:
        map_files,
        records=RECORDS,
    output:
        **FEATURE_FILES,
    log:
        "<results>/{analysis}/logs/mask_maps.log",
    wildcard_constraints:
        analysis=only("multilabel", features=None),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, lambda data: 6e-4 * data.n_voxels),
        runtime=scaled(5, lambda data: data.n_samples * data.n_voxels / 2e7),
    params:
        settings=settings("samples", "mask", "threshold", "space", "subjects", "simulated"),
        stamp=stamp(map_files),
        code=code("mask_maps"),
    script:
        "../../scripts/mask_maps.py"


rule take_features:
    input:
        named_files("samples", "features"),
        records=RECORDS,
    output:
        **FEATURE_FILES,
    log:
        "<results>/{analysis}/logs/take_features.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(5, lambda data: data.n_samples * data.n_voxels / 2e8),
    params:
        settings=settings("samples", "features", "subjects", "simulated"),
        stamp=stamp(named_files("samples", "features")),
        code=code("take_features"),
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
        mem_mb=scaled(300, lambda data: data.n_samples * (0.1 + 1e-5 * data.n_samples)),
        runtime=scaled(5, lambda data: data.n_samples**2 * data.n_voxels / 3e11),
    params:
        code=code("gram"),
    script:
        "../../scripts/gram.py"
