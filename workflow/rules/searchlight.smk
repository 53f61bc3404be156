# Decode from a sphere around every voxel, in chunks of centres, and test the maps.


include: "searchlight_inputs.smk"


rule searchlight_centres:
    input:
        patterns="<results>/{analysis}/work/patterns/{subject}.npz",
        mask=search_masks,
    output:
        "<results>/{analysis}/work/centres/{subject}.npz",
    log:
        "<results>/{analysis}/logs/searchlight_centres/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, lambda data: data.n_voxels * data.n_samples * 8e-6),
        runtime=scaled(5),
    params:
        subject=subject_label,
        radius=setting("radius"),
        regions=lambda wildcards: regions_of(analysis(wildcards)),
        stamp=stamp(search_masks),
        code=code("searchlight_centres"),
    script:
        "../../scripts/searchlight_centres.py"


rule searchlight:
    input:
        patterns="<results>/{analysis}/work/patterns/{subject}.npz",
        centres="<results>/{analysis}/work/centres/{subject}.npz",
    output:
        "<results>/{analysis}/work/searchlight/{subject}/{categories}/{chunk}.npy",
    log:
        "<results>/{analysis}/logs/searchlight/{subject}/{categories}/{chunk}.log",
    wildcard_constraints:
        categories=r"[\w-]+",
        chunk=r"\d+of\d+",
        analysis=only("searchlight"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=search_megabytes,
        runtime=search_minutes,
    params:
        categories=lambda wildcards: [search_category(wildcards)],
        method=settings("radius", "classifier"),
        seed=setting("seed"),
        code=code("searchlight"),
    script:
        "../../scripts/searchlight.py"


use rule searchlight as searchlight_null with:
    output:
        "<results>/{analysis}/null/searchlight/{subject}/{categories}/{chunk}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/searchlight_null/{subject}/{categories}/{chunk}/{batch}.log",


rule searchlight_gather:
    input:
        unpack(searchlight_results),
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
        mem_mb=scaled(1500, lambda data: len(data.subjects) * data.n_voxels * 1e-4),
        runtime=scaled(10, lambda data: len(data.subjects) * data.n_voxels / 10_000),
    params:
        subjects=lambda wildcards: list(survey(wildcards).subjects),
        chunks=search_chunks,
        space=lambda wildcards: stated_space(analysis(wildcards)),
        settings=settings("folder", "categories", "permutations", "alpha", "simulated"),
        code=code("searchlight_gather"),
    script:
        "../../scripts/searchlight_gather.py"


rule searchlight_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        "<results>/{analysis}/maps",
        lambda wildcards: searchlight_results(wildcards)["means"],
        preprocessing_files,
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
        mem_mb=scaled(1500, lambda data: 50 * len(data.subjects)),
        runtime=scaled(10, lambda data: len(data.subjects)),
    params:
        analysis=all_settings,
        code=code("searchlight_report"),
    script:
        "../../scripts/searchlight_report.py"
