# From a table of people, with their maps or features, to a classification's or regression's report.


include: "prediction_inputs.smk"


rule cohort:
    input:
        cohort_sources,
    output:
        **FEATURE_FILES,
        cohort=COHORT,
        samples="<results>/{analysis}/samples.tsv",
    log:
        "<results>/{analysis}/logs/cohort.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("cohort"),
    params:
        settings=settings(
            "kind", "samples", "features", "target", "covariates", "subjects", "simulated"
        ),
        masking=settings("mask", "threshold", "space", "mesh"),
    script:
        "../../scripts/cohort.py"


rule cohort_regions:
    input:
        lambda wildcards: survey(wildcards).masks,
        space=FEATURE_FILES["space"],
    output:
        members="<results>/{analysis}/work/members.npz",
        regions="<results>/{analysis}/regions.tsv",
    log:
        "<results>/{analysis}/logs/cohort_regions.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("cohort_regions"),
    params:
        settings=settings("rois", "atlas", "atlas_names", "simulated"),
    script:
        "../../scripts/cohort_regions.py"


rule prediction_fit:
    input:
        unpack(cohort_matrix),
        unpack(cohort_regions),
    output:
        "<results>/{analysis}/work/observed/{split}/{model}.npz",
    log:
        "<results>/{analysis}/logs/prediction_fit/{split}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("prediction_fit"),
    params:
        settings=cohort_settings("folds"),
    script:
        "../../scripts/prediction_fit.py"


rule prediction_null:
    input:
        unpack(cohort_matrix),
        unpack(cohort_regions),
    output:
        "<results>/{analysis}/null/{split}/{model}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/prediction_null/{split}/{model}/{batch}.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("prediction_null"),
    params:
        settings=cohort_settings("folds"),
    script:
        "../../scripts/prediction_null.py"


rule learning_curve:
    input:
        unpack(cohort_matrix),
    output:
        "<results>/{analysis}/learning_curve.tsv",
    log:
        "<results>/{analysis}/logs/learning_curve.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("learning_curve"),
    params:
        settings=cohort_settings("simulated"),
        model=lambda wildcards: analysis(wildcards).models[0],
    script:
        "../../scripts/learning_curve.py"


rule prediction_decoder:
    input:
        unpack(cohort_matrix),
        space=FEATURE_FILES["space"],
    output:
        decoder="<results>/{analysis}/decoders/{model}.npz",
        maps=directory("<results>/{analysis}/maps/{model}"),
    log:
        "<results>/{analysis}/logs/prediction_decoder/{model}.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("prediction_decoder"),
    params:
        settings=cohort_settings("simulated"),
    script:
        "../../scripts/prediction_decoder.py"


rule prediction_gather:
    input:
        unpack(prediction_results),
        cohort=COHORT,
    output:
        **PREDICTION_TABLES,
    log:
        "<results>/{analysis}/logs/prediction_gather.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("prediction_gather"),
    params:
        settings=settings("splits", "models", "simulated"),
    script:
        "../../scripts/prediction_gather.py"


rule prediction_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        "<results>/{analysis}/samples.tsv",
        "<results>/{analysis}/learning_curve.tsv",
        COHORT,
        prediction_decoders,
        **FEATURE_FILES,
        **PREDICTION_TABLES,
    output:
        **report_outputs(),
    log:
        "<results>/{analysis}/logs/prediction_report.log",
    wildcard_constraints:
        analysis=PREDICTING,
    conda:
        ENVIRONMENT
    resources:
        **needs("prediction_report"),
    params:
        analysis=all_settings,
    script:
        "../../scripts/prediction_report.py"
