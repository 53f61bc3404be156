# Final decoders and their brain maps, and the optional spatially regularised fit.


include: "decoders_inputs.smk"


ruleorder: literature_decoder > decoder


rule decoder:
    input:
        **DECODER_INPUTS,
        gram=gram_file,
    output:
        "<results>/{analysis}/{place}/{model}.npz",
    log:
        "<results>/{analysis}/logs/decoder/{place}/{model}.log",
    wildcard_constraints:
        place="decoders|work/linear",
        model="(?!structured)[a-z]+",
        analysis=only("multilabel"),
    conda:
        ENVIRONMENT
    resources:
        **needs("decoder"),
    params:
        settings=settings("seed", "scaling", "tune_on", "simulated", "save_individual_data"),
    script:
        "../../scripts/decoder.py"


rule literature_decoder:
    input:
        features="<results>/{analysis}/work/features.npy",
        weights="<results>/{analysis}/data/weights.npy",
    output:
        "<results>/{analysis}/decoders/ridge.npz",
    log:
        "<results>/{analysis}/logs/literature_decoder.log",
    wildcard_constraints:
        analysis=only("multilabel", source="neurosynth"),
    conda:
        ENVIRONMENT
    resources:
        **needs("decoder"),
    params:
        facts=fingerprints(facts.NEUROSYNTH_TOPICS),
    script:
        "../../scripts/literature_decoder.py"


rule decoder_maps:
    input:
        decoder=decoder_file,
        features="<results>/{analysis}/work/features.npy",
    output:
        directory("<results>/{analysis}/maps/{model}"),
    log:
        "<results>/{analysis}/logs/decoder_maps/{model}.log",
    wildcard_constraints:
        analysis=only("multilabel"),
    conda:
        ENVIRONMENT
    resources:
        **needs("decoder_maps"),
    script:
        "../../scripts/decoder_maps.py"


# A download's labels are known only once it has arrived.
checkpoint structured_labels:
    input:
        "<results>/{analysis}/work/design.npz",
    output:
        "<results>/{analysis}/work/structured_labels.txt",
    log:
        "<results>/{analysis}/logs/structured_labels.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/structured_labels.py"


rule structured_label:
    input:
        **DECODER_INPUTS,
        folds=folds_files,
        used=FEATURE_FILES["used"],
    output:
        "<results>/{analysis}/work/structured/{label}.npz",
    log:
        "<results>/{analysis}/logs/structured_label/{label}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("structured_label"),
    params:
        settings=settings("seed", "scaling", "structured"),
    script:
        "../../scripts/structured_label.py"


rule structured_gather:
    input:
        **DECODER_INPUTS,
        folds=folds_files,
        fits=structured_fits,
    output:
        decoder="<results>/{analysis}/decoders/structured.npz",
        predictions="<results>/{analysis}/structured_predictions.tsv",
        scores="<results>/{analysis}/structured_scores.tsv",
    log:
        "<results>/{analysis}/logs/structured_gather.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("structured_gather"),
    params:
        settings=settings("seed", "splits", "scaling", "simulated", "save_individual_data"),
    script:
        "../../scripts/structured_gather.py"
