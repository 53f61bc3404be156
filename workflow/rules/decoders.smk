# Final decoders and their brain maps, and the optional spatially regularised fit.


include: "decoders_inputs.smk"


rule decoder:
    input:
        **DECODER_INPUTS,
        gram="<results>/{analysis}/work/gram.npy",
    output:
        "<results>/{analysis}/{place}/{model}.npz",
    log:
        "<results>/{analysis}/logs/decoder/{place}/{model}.log",
    wildcard_constraints:
        place="decoders|work/linear",
        model="(?!structured)[a-z]+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, lambda data: 2 * fitting_megabytes(data) + maps_megabytes(data)),
        runtime=scaled(5, lambda data: fitting_minutes(data)),
    params:
        settings=settings("seed", "scaling", "tune_on", "simulated", "save_individual_data"),
        code=code("decoder"),
    script:
        "../../scripts/decoder.py"


rule decoder_maps:
    input:
        decoder=decoder_file,
        features="<results>/{analysis}/work/features.npy",
    output:
        directory("<results>/{analysis}/maps/{model}"),
    log:
        "<results>/{analysis}/logs/decoder_maps/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, lambda data: fitting_megabytes(data) + 2 * maps_megabytes(data)),
        runtime=scaled(5, lambda data: data.n_labels / 20),
    params:
        code=code("decoder_maps"),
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
    params:
        code=code("structured_labels"),
    script:
        "../../scripts/structured_labels.py"


rule structured_label:
    input:
        **DECODER_INPUTS,
        folds=folds_files,
    output:
        "<results>/{analysis}/work/structured/{label}.npz",
    log:
        "<results>/{analysis}/logs/structured_label/{label}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, lambda data: 25 * maps_megabytes(data)),
        runtime=scaled(30, lambda data: 10 * maps_megabytes(data)),
    params:
        settings=settings("seed", "scaling", "structured"),
        code=code("structured_label"),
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
        mem_mb=scaled(700, lambda data: 2e-5 * data.n_labels * data.n_voxels),
        runtime=scaled(5),
    params:
        settings=settings("seed", "splits", "scaling", "simulated", "save_individual_data"),
        code=code("structured_gather"),
    script:
        "../../scripts/structured_gather.py"
