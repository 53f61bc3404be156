# What the reports of all kinds of analysis share.


rule checksums:
    input:
        data_files,
    output:
        "<results>/{analysis}/checksums.tsv",
    log:
        "<results>/{analysis}/logs/checksums.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("checksums"),
    script:
        "../../scripts/checksums.py"


rule index:
    input:
        expand("<results>/{analysis}/summary.json", analysis=PLAN.analyses),
    output:
        "<results>/index.html",
    log:
        "<results>/.index.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/index.py"
