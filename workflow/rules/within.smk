# The confound audit, which regions, parcels and spheres share.


include: "within_inputs.smk"


rule audit:
    input:
        patterns=PATTERNS,
    output:
        AUDIT,
    log:
        "<results>/{analysis}/logs/audit/{subject}/{batch}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("audit"),
    params:
        seed=setting("seed"),
        categories=setting("categories"),
    script:
        "../../scripts/audit.py"
