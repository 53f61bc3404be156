# Look-ups for decoders.smk.

from pathlib import Path

from voxdecode.across.decoders.names import decoder_path, final_models

DECODER_INPUTS = {
    "features": "<results>/{analysis}/work/features.npy",
    "design": "<results>/{analysis}/work/design.npz",
    "space": "<results>/{analysis}/work/space.npz",
}


def decoder_files(wildcards):
    """What the report's `decoder_sections` describes."""
    given, folder = analysis(wildcards), f"<results>/{wildcards.analysis}"
    decoders = [f"{folder}/{decoder_path(given, model)}" for model in final_models(given)]
    maps = [f"{folder}/maps/{model}" for model in final_models(given) if not given.features]
    scores = [f"{folder}/structured_scores.tsv"] if given.structured else []
    return [*decoders, *maps, *scores]


def decoder_file(wildcards):
    return f"<results>/{wildcards.analysis}/{decoder_path(analysis(wildcards), wildcards.model)}"


def folds_files(wildcards):
    folder = f"<results>/{wildcards.analysis}/work/folds"
    return [f"{folder}/{split}.npy" for split in analysis(wildcards).splits]


def structured_fits(wildcards):
    listed = checkpoints.structured_labels.get(analysis=wildcards.analysis).output[0]
    folder = f"<results>/{wildcards.analysis}/work/structured"
    return [f"{folder}/{name}.npz" for name in Path(listed).read_text().split()]
