# Look-ups for decoders.smk.

from pathlib import Path

from voxdecode.across.decoders.names import saved_models

DECODER_INPUTS = {
    "features": "<results>/{analysis}/work/features.npy",
    "design": "<results>/{analysis}/work/design.npz",
}


def decoder_files(wildcards):
    """What the report's `decoder_sections` describes."""
    given, folder = analysis(wildcards), f"<results>/{wildcards.analysis}"
    decoders = [f"{folder}/decoders/{model}.npz" for model in saved_models(given)]
    maps = [f"{folder}/maps/{model}" for model in saved_models(given) if not given.features]
    scores = [f"{folder}/structured_scores.tsv"] if given.structured else []
    return [*decoders, *maps, *scores]


def mask_if_maps(wildcards):
    mask = f"<results>/{wildcards.analysis}/work/mask.nii.gz"
    return [] if analysis(wildcards).features else [mask]


def folds_files(wildcards):
    folder = f"<results>/{wildcards.analysis}/work/folds"
    return [f"{folder}/{split}.npy" for split in analysis(wildcards).splits]


def structured_fits(wildcards):
    listed = checkpoints.structured_labels.get(analysis=wildcards.analysis).output[0]
    folder = f"<results>/{wildcards.analysis}/work/structured"
    return [f"{folder}/{name}.npz" for name in Path(listed).read_text().split()]


def maps_megabytes(data):
    """The feature matrix, which these jobs map into memory."""
    return 4e-6 * data.n_samples * data.n_voxels
