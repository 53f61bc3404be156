# The calibration study: `snakemake --cores N calibration`.

from voxdecode.calibration.case import DATA_SETS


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
        expand(rules.calibration_block.output, batch=batch_names(DATA_SETS, size=20)),
    output:
        multiext("<results>/calibration/calibration", ".tsv", ".md", ".tex"),
    log:
        "<results>/calibration/logs/calibration.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/calibration.py"
