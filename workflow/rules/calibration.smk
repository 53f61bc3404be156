# The calibration study: `snakemake --cores N calibration`.


rule calibration_block:
    output:
        "<results>/calibration/work/outcomes_{batch}.tsv",
    log:
        "<results>/calibration/logs/calibration_block/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=15,
    params:
        seed=PLAN.seed,
    script:
        "../../scripts/calibration_block.py"


rule calibration:
    input:
        expand(rules.calibration_block.output, batch=batch_names(500, size=25)),
    output:
        multiext("<results>/calibration/calibration", ".tsv", ".md", ".tex"),
    log:
        "<results>/calibration/logs/calibration.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/calibration.py"
