"""Which decoders an analysis saves, and what their files are called."""

from pathlib import Path

from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.locations import file_name

KINDS = ("pattern", "weights")


def final_models(analysis: MultilabelAnalysis) -> list[str]:
    """Those that are fitted to all the samples, and get brain maps."""
    models = [model for model in analysis.models if model != "popularity"]
    return [*models, "structured"] if analysis.structured else models


def is_saved(analysis: MultilabelAnalysis, model: str) -> bool:
    """`joint` cannot score a map without the training maps."""
    return model != "joint" or analysis.save_individual_data


def decoder_path(analysis: MultilabelAnalysis, model: str) -> str:
    """Within the analysis's folder. Of a model that is not saved, the linear part is drawn."""
    return f"decoders/{model}.npz" if is_saved(analysis, model) else f"work/linear/{model}.npz"


def image_stem(folder: Path, label: str, kind: str) -> Path:
    return folder / f"{file_name(label)}_{kind}"
