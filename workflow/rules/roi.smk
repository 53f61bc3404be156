# From each subject's patterns in each region to an ROI analysis's report.


include: "roi_inputs.smk"


rule roi_whole:
    input:
        REGION,
    output:
        "<results>/{analysis}/work/whole/{variant}/{subject}/{roi}.npz",
    log:
        "<results>/{analysis}/logs/roi_whole/{variant}/{subject}/{roi}.log",
    wildcard_constraints:
        variant=r"[a-z]+(-[\w.-]+)?",
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, decoding_megabytes),
        runtime=scaled(5, decoding_minutes),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
        code=code("roi_whole"),
    script:
        "../../scripts/roi_whole.py"


rule roi_null:
    input:
        REGION,
    output:
        "<results>/{analysis}/null/{variant}/{subject}/{roi}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/roi_null/{variant}/{subject}/{roi}/{batch}.log",
    wildcard_constraints:
        variant=r"[a-z]+(-[\w.-]+)?",
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, decoding_megabytes),
        runtime=scaled(10, decoding_minutes),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
        code=code("roi_null"),
    script:
        "../../scripts/roi_null.py"


rule roi_sweep:
    input:
        REGION,
    output:
        "<results>/{analysis}/work/sweeps/{subject}/{roi}/{batch}.npz",
    log:
        "<results>/{analysis}/logs/roi_sweep/{subject}/{roi}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, decoding_megabytes),
        runtime=scaled(10, lambda data: 10 * decoding_minutes(data)),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
        fractions=setting("fractions"),
        code=code("roi_sweep"),
    script:
        "../../scripts/roi_sweep.py"


rule roi_match:
    input:
        REGION,
        "<results>/{analysis}/work/regions/{subject}/{control}.npz",
    output:
        "<results>/{analysis}/work/matched/{subject}/{roi}/{control}.npz",
    log:
        "<results>/{analysis}/logs/roi_match/{subject}/{roi}/{control}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, decoding_megabytes),
        runtime=scaled(10, decoding_minutes),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
        draws=lambda wildcards: min(analysis(wildcards).draws, BATCH_SIZE),
        code=code("roi_match"),
    script:
        "../../scripts/roi_match.py"


rule roi_audit:
    input:
        "<results>/{analysis}/work/patterns/{subject}.npz",
    output:
        "<results>/{analysis}/null/audit/sub-{subject}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/roi_audit/{subject}/{batch}.log",
    wildcard_constraints:
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5, decoding_minutes),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
        code=code("roi_audit"),
    script:
        "../../scripts/roi_audit.py"


rule roi_gather:
    input:
        unpack(roi_results),
    output:
        **ROI_TABLES,
    log:
        "<results>/{analysis}/logs/roi_gather.log",
    wildcard_constraints:
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gathering_megabytes,
        runtime=scaled(10, lambda data: len(data.subjects)),
    params:
        subjects=lambda wildcards: list(survey(wildcards).subjects),
        settings=settings("seed", "rois", "categories", "fractions", "alpha", "simulated"),
        code=code("roi_gather"),
    script:
        "../../scripts/roi_gather.py"


rule roi_variants:
    input:
        unpack(variant_results),
    output:
        "<results>/{analysis}/variants.tsv",
    log:
        "<results>/{analysis}/logs/roi_variants.log",
    wildcard_constraints:
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gathering_megabytes,
        runtime=scaled(10),
    params:
        subjects=lambda wildcards: list(survey(wildcards).subjects),
        variants=variant_names,
        settings=settings("seed", "rois", "categories", "simulated"),
        code=code("roi_variants"),
    script:
        "../../scripts/roi_variants.py"


rule roi_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        roi_report_files,
        preprocessing_files,
        **ROI_TABLES,
    output:
        **report_outputs(),
    log:
        "<results>/{analysis}/logs/roi_report.log",
    wildcard_constraints:
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=gathering_megabytes,
        runtime=scaled(10, lambda data: len(data.subjects)),
    params:
        analysis=all_settings,
        code=code("roi_report"),
    script:
        "../../scripts/roi_report.py"
