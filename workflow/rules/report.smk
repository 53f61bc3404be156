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
        mem_mb=scaled(500),
        runtime=scaled(5, lambda data: len(data.subjects) + data.n_samples / 500),
    params:
        stamp=stamp(data_files),
        code=code("checksums"),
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
    params:
        code=code("index"),
    script:
        "../../scripts/index.py"
