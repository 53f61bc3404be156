# Simulate or download data into `data/`, where later rules read it as they read a user's.

from voxdecode.sources.simulated import planted
from voxdecode.sources.download.place import Place


include: "sources_inputs.smk"


rule simulate_maps:
    output:
        multiext("<results>/{analysis}/data/", "samples.tsv", "labels.tsv", "mask.nii.gz"),
        directory("<results>/{analysis}/data/maps"),
        truth="<results>/{analysis}/data/truth.tsv",
    log:
        "<results>/{analysis}/logs/simulate_maps.log",
    wildcard_constraints:
        analysis=only("multilabel", source="simulated"),
    conda:
        ENVIRONMENT
    resources:
        **needs("simulate_maps"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/simulate_maps.py"


rule simulate_people:
    output:
        multiext("<results>/{analysis}/data/", "samples.tsv", "mask.nii.gz"),
        directory("<results>/{analysis}/data/maps"),
        truth="<results>/{analysis}/data/truth.tsv",
    log:
        "<results>/{analysis}/logs/simulate_people.log",
    wildcard_constraints:
        analysis=only("classification", "regression", source="simulated"),
    conda:
        ENVIRONMENT
    resources:
        **needs("simulate_people"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/simulate_people.py"


rule simulate_runs:
    output:
        [directory(f"<results>/{{analysis}}/data/sub-{label}") for label in planted.SUBJECTS],
        "<results>/{analysis}/data/dataset_description.json",
        truth="<results>/{analysis}/data/truth.tsv",
    log:
        "<results>/{analysis}/logs/simulate_runs.log",
    wildcard_constraints:
        analysis=only("roi", "searchlight", source="simulated"),
    conda:
        ENVIRONMENT
    resources:
        **needs("simulate_runs"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/simulate_runs.py"


rule fetch_haxby:
    output:
        directory("<results>/{analysis}/data/sub-{subject}"),
    log:
        "<results>/{analysis}/logs/fetch_haxby/{subject}.log",
    wildcard_constraints:
        analysis=only("roi", "searchlight", source="haxby2001"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        place=download_place,
        variant=setting("haxby_variant"),
        manifest=setting("manifest"),
        facts=fingerprints(facts.HAXBY_IMAGES, facts.HAXBY_SIDECARS),
    script:
        "../../scripts/fetch_haxby.py"


rule fetch_openfmri_components:
    output:
        multiext("<results>/{analysis}/data/", "labels.tsv", "features.npy"),
        samples="<results>/{analysis}/data/samples.tsv",
    log:
        "<results>/{analysis}/logs/fetch_openfmri_components.log",
    wildcard_constraints:
        analysis=only("multilabel", source="openfmri-components"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        place=download_place,
        subjects=setting("subjects"),
        facts=fingerprints(*facts.OPENFMRI_TABLES),
    script:
        "../../scripts/fetch_openfmri_components.py"


rule fetch_openfmri_maps:
    output:
        "<results>/{analysis}/data/labels.tsv",
        directory("<results>/{analysis}/data/maps"),
        samples="<results>/{analysis}/data/samples.tsv",
    log:
        "<results>/{analysis}/logs/fetch_openfmri_maps.log",
    wildcard_constraints:
        analysis=only("multilabel", source="openfmri-maps"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        place=download_place,
        subjects=setting("subjects"),
        facts=fingerprints(*facts.OPENFMRI_TABLES),
    script:
        "../../scripts/fetch_openfmri_maps.py"


rule fetch_neurosynth:
    output:
        multiext("<results>/{analysis}/data/", "labels.tsv", "maps.nii.gz", "mask.nii.gz"),
        multiext("<results>/{analysis}/data/", "weights.npy", "LICENSE.txt"),
        samples="<results>/{analysis}/data/samples.tsv",
    log:
        "<results>/{analysis}/logs/fetch_neurosynth.log",
    wildcard_constraints:
        analysis=only("multilabel", source="neurosynth"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        place=download_place,
        facts=fingerprints(facts.NEUROSYNTH_TOPICS),
    script:
        "../../scripts/fetch_neurosynth.py"


rule fetch_neurovault:
    input:
        named_files("labels", "selection"),
    output:
        directory("<results>/{analysis}/data/maps"),
        samples="<results>/{analysis}/data/samples.tsv",
    log:
        "<results>/{analysis}/logs/fetch_neurovault.log",
        # As a log, this table outlives a refusal, which is when the user needs it most.
        overview="<results>/{analysis}/collection.tsv",
    wildcard_constraints:
        analysis=only("multilabel", source="neurovault"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        place=download_place,
        settings=settings("collection", "labels", "selection", "subjects", "splits"),
    script:
        "../../scripts/fetch_neurovault.py"
