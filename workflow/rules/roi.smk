# From each subject's patterns in regions and parcels to an ROI analysis's report. A part is the
# atlas, or some of the named ROIs.


include: "roi_inputs.smk"


rule region:
    input:
        patterns=PATTERNS,
        shapes=region_files,
    output:
        members=MEMBERS,
        facts="<results>/{analysis}/work/regions/{subject}/{part}.tsv",
    log:
        "<results>/{analysis}/logs/region/{subject}/{part}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("region"),
    params:
        subject=subject_label,
        rois=region_shapes,
        atlas=part_atlas,
    script:
        "../../scripts/region.py"


rule roi_null:
    input:
        patterns=PATTERNS,
        members=MEMBERS,
    output:
        "<results>/{analysis}/null/{variant}/{subject}/{part}/{chunk}/{batch}.npz",
    log:
        "<results>/{analysis}/logs/roi_null/{variant}/{subject}/{part}/{chunk}/{batch}.log",
    wildcard_constraints:
        analysis=only("roi"),
        variant=r"[a-z]+(-[\w.-]+)?",
    conda:
        ENVIRONMENT
    resources:
        **needs("roi_null"),
    params:
        settings=settings(*SCORING_KEYS, "categories"),
        predicts=predicts,
    script:
        "../../scripts/roi_null.py"


rule roi_sweep:
    input:
        patterns=PATTERNS,
        members=MEMBERS,
    output:
        "<results>/{analysis}/work/sweeps/{subject}/{part}/{chunk}/{batch}.npz",
    log:
        "<results>/{analysis}/logs/roi_sweep/{subject}/{part}/{chunk}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("roi_sweep"),
    params:
        settings=settings(*SCORING_KEYS, "categories", "fractions"),
    script:
        "../../scripts/roi_sweep.py"


rule roi_match:
    input:
        patterns=PATTERNS,
        members=MEMBERS,
        controls=control_members,
    output:
        "<results>/{analysis}/work/matched/{subject}/{part}/{chunk}.npz",
    log:
        "<results>/{analysis}/logs/roi_match/{subject}/{part}/{chunk}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("roi_match"),
    params:
        settings=settings(*SCORING_KEYS, "categories"),
        controls=control_names,
        draws=lambda wildcards: matched_draws(analysis(wildcards)),
    script:
        "../../scripts/roi_match.py"


rule roi_gather:
    input:
        unpack(roi_results),
    output:
        **ROI_TABLES,
    log:
        "<results>/{analysis}/logs/roi_gather.log",
    wildcard_constraints:
        analysis=roi_analyses(with_atlas=False),
    conda:
        ENVIRONMENT
    resources:
        **needs("roi_gather"),
    params:
        subjects=subject_labels,
        settings=settings(*GATHERING_KEYS, "seed", "fractions"),
    script:
        "../../scripts/roi_gather.py"


use rule roi_gather as atlas_gather with:
    output:
        directory("<results>/{analysis}/maps"),
        **ROI_TABLES,
    wildcard_constraints:
        analysis=roi_analyses(with_atlas=True),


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
        **needs("roi_gather"),
    params:
        subjects=subject_labels,
        variants=lambda wildcards: variant_names(analysis(wildcards)),
        settings=settings("seed", "measure", "categories", "permutations", "simulated"),
    script:
        "../../scripts/roi_variants.py"


rule roi_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        roi_report_files,
        distance_tables,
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
        **needs("roi_report"),
    params:
        analysis=all_settings,
    script:
        "../../scripts/roi_report.py"
