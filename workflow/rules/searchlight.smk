# Score a sphere around every voxel, in chunks of centres, and test the maps.


include: "searchlight_inputs.smk"


rule searchlight_centres:
    input:
        patterns=PATTERNS,
        mask=search_masks,
    output:
        CENTRES,
    log:
        "<results>/{analysis}/logs/searchlight_centres/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight_centres"),
    params:
        subject=subject_label,
        radius=setting("radius"),
        regions=lambda wildcards: regions_of(analysis(wildcards)),
    script:
        "../../scripts/searchlight_centres.py"


rule searchlight_null:
    input:
        patterns=PATTERNS,
        centres=CENTRES,
    output:
        "<results>/{analysis}/null/subjects/{subject}/{categories}/{chunk}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/searchlight_null/{subject}/{categories}/{chunk}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight_null"),
    params:
        category=search_category,
        settings=settings(*SCORING_KEYS, "radius"),
    script:
        "../../scripts/searchlight_null.py"


rule searchlight:
    input:
        patterns=of_subjects(PATTERNS),
        centres=of_subjects(CENTRES),
        stored=stored_nulls,
    output:
        "<results>/{analysis}/null/pooled/{categories}/{chunk}/{batch}.npz",
    log:
        "<results>/{analysis}/logs/searchlight/{categories}/{chunk}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight"),
    params:
        subjects=subject_names,
        space=search_space,
        category=search_category,
        settings=settings(*SCORING_KEYS, "radius"),
        stored_chunks=stored_chunks,
    script:
        "../../scripts/searchlight.py"


rule searchlight_test:
    input:
        centres=of_subjects(CENTRES),
        chunks=pooled_nulls,
    output:
        "<results>/{analysis}/work/evidence/{categories}/{batch}.npz",
    log:
        "<results>/{analysis}/logs/searchlight_test/{categories}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight_test"),
    params:
        space=search_space,
        correction=setting("correction"),
    script:
        "../../scripts/searchlight_test.py"


rule searchlight_gather:
    input:
        patterns=of_subjects(PATTERNS),
        centres=of_subjects(CENTRES),
        evidence=search_evidence,
        audits=audit_files,
        atlas=search_atlases,
        model_maps=model_maps,
    output:
        directory("<results>/{analysis}/maps"),
        **SEARCHLIGHT_TABLES,
    log:
        "<results>/{analysis}/logs/searchlight_gather.log",
    wildcard_constraints:
        analysis=only("searchlight"),
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight_gather"),
    params:
        subjects=subject_labels,
        space=search_space,
        settings=settings(*GATHERING_KEYS, "atlas_names"),
    script:
        "../../scripts/searchlight_gather.py"


rule searchlight_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        "<results>/{analysis}/maps",
        of_subjects(PATTERNS),
        preprocessing_files,
        distance_tables,
        **SEARCHLIGHT_TABLES,
    output:
        **report_outputs(),
    log:
        "<results>/{analysis}/logs/searchlight_report.log",
    wildcard_constraints:
        analysis=only("searchlight"),
    conda:
        ENVIRONMENT
    resources:
        **needs("searchlight_report"),
    params:
        analysis=all_settings,
    script:
        "../../scripts/searchlight_report.py"
