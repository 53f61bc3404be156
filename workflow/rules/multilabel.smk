# From a Gram matrix and labels to a multilabel analysis's report.


include: "multilabel_inputs.smk"


rule folds:
    input:
        design="<results>/{analysis}/work/design.npz",
    output:
        "<results>/{analysis}/work/folds/{split}.npy",
    log:
        "<results>/{analysis}/logs/folds/{split}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings("seed", "stratify"),
    script:
        "../../scripts/folds.py"


rule permutations:
    input:
        design="<results>/{analysis}/work/design.npz",
    output:
        "<results>/{analysis}/permutations_{split}.npy",
    log:
        "<results>/{analysis}/logs/permutations/{split}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=setting("seed"),
        total=setting("permutations"),
    script:
        "../../scripts/permutations.py"


rule train:
    input:
        **CROSS_VALIDATION_INPUTS,
    output:
        "<results>/{analysis}/work/fits/{split}/{model}/{outer}.npz",
    log:
        "<results>/{analysis}/logs/train/{split}/{model}/{outer}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("train"),
    params:
        settings=settings("seed", "scaling", "tune_on"),
    script:
        "../../scripts/train.py"


rule multilabel_null:
    input:
        **CROSS_VALIDATION_INPUTS,
    output:
        "<results>/{analysis}/null/{split}/{model}/{batch}.npy",
    log:
        "<results>/{analysis}/logs/multilabel_null/{split}/{model}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("multilabel_null"),
    params:
        settings=settings("seed", "scaling", "tune_on"),
    script:
        "../../scripts/multilabel_null.py"


rule multilabel_gather:
    input:
        unpack(multilabel_results),
        gram=gram_file,
        design="<results>/{analysis}/work/design.npz",
    output:
        **MULTILABEL_TABLES,
    log:
        "<results>/{analysis}/logs/multilabel_gather.log",
    wildcard_constraints:
        analysis=only("multilabel"),
    conda:
        ENVIRONMENT
    resources:
        **needs("multilabel_gather"),
    params:
        settings=settings("seed", "splits", "models", "statistic", "simulated"),
    script:
        "../../scripts/multilabel_gather.py"


rule multilabel_report:
    input:
        "<results>/{analysis}/checksums.tsv",
        "<results>/{analysis}/coverage.tsv",
        "<results>/{analysis}/work/coverage.npz",
        "<results>/{analysis}/work/design.npz",
        decoder_files,
        **MULTILABEL_TABLES,
    output:
        **report_outputs(),
    log:
        "<results>/{analysis}/logs/multilabel_report.log",
    wildcard_constraints:
        analysis=only("multilabel"),
    conda:
        ENVIRONMENT
    resources:
        **needs("multilabel_report"),
    params:
        analysis=all_settings,
        facts=fingerprints(facts.OPENFMRI_LABELS, facts.OPENFMRI_PROCESSES),
    script:
        "../../scripts/multilabel_report.py"
