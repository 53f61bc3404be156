# The distances between pairs of conditions, and the models that are fitted to them. Their mean is
# a measure like any other, and is tested by the rules of regions and searchlights.

DISTANCES = "<results>/{analysis}/work/distances/{subject}.npz"
MODEL_TABLES = {name: f"<results>/{{analysis}}/{name}.tsv" for name in ("rsa", "rsa_models")}
COMPARISONS = "<results>/{analysis}/rsa_comparisons.tsv"
MODEL_KEYS = ("measure", "categories", "rsa", "permutations", "alpha", "seed", "simulated")


rule region_distances:
    input:
        patterns=PATTERNS,
        members=lambda wildcards: expand(
            MEMBERS, **wildcards, part=list(roi_parts(wildcards.analysis))
        ),
    output:
        DISTANCES,
    log:
        "<results>/{analysis}/logs/region_distances/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("region_distances"),
    params:
        settings=settings("categories", "normalisation"),
    script:
        "../../scripts/region_distances.py"


rule distances_gather:
    input:
        distances=of_subjects(DISTANCES),
    output:
        distances="<results>/{analysis}/distances.tsv",
        means="<results>/{analysis}/mean_distances.tsv",
    log:
        "<results>/{analysis}/logs/distances_gather.log",
    wildcard_constraints:
        analysis=only("roi"),
    conda:
        ENVIRONMENT
    resources:
        **needs("distances_gather"),
    params:
        subjects=subject_labels,
        settings=settings("categories", "simulated"),
    script:
        "../../scripts/distances_gather.py"


rule region_models:
    input:
        patterns=of_subjects(PATTERNS),
        parcels=parcel_members,
        distances=of_subjects(DISTANCES),
        models=model_files,
    output:
        **MODEL_TABLES,
        rsa_comparisons=COMPARISONS,
    log:
        "<results>/{analysis}/logs/region_models.log",
    wildcard_constraints:
        analysis=roi_analyses(with_atlas=False),
    conda:
        ENVIRONMENT
    resources:
        **needs("region_models"),
    params:
        subjects=subject_labels,
        settings=settings(*MODEL_KEYS, "atlas"),
    script:
        "../../scripts/region_models.py"


use rule region_models as parcel_models with:
    output:
        **MODEL_TABLES,
        rsa_comparisons=COMPARISONS,
        maps=MODEL_MAPS,
    wildcard_constraints:
        analysis=roi_analyses(with_atlas=True),


rule sphere_fits:
    input:
        patterns=PATTERNS,
        centres=CENTRES,
        models=model_files,
    output:
        SPHERE_FITS,
    log:
        "<results>/{analysis}/logs/sphere_fits/{subject}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs("sphere_fits"),
    params:
        subject=subject_label,
        settings=settings("categories", "rsa", "normalisation", "radius"),
    script:
        "../../scripts/sphere_fits.py"


rule sphere_models:
    input:
        patterns=of_subjects(PATTERNS),
        fits=of_subjects(SPHERE_FITS),
        models=model_files,
    output:
        **MODEL_TABLES,
        maps=MODEL_MAPS,
    log:
        "<results>/{analysis}/logs/sphere_models.log",
    wildcard_constraints:
        analysis=only("searchlight"),
    conda:
        ENVIRONMENT
    resources:
        **needs("sphere_models"),
    params:
        subjects=subject_labels,
        space=search_space,
        settings=settings(*MODEL_KEYS, "correction"),
    script:
        "../../scripts/sphere_models.py"
