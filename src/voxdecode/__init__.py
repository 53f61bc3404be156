"""Decode fMRI, and find out whether the result is real. docs/python.md shows the API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxdecode.across.decoders.saved import load_decoder
    from voxdecode.api.estimators import MultilabelDecoder, PatternClassifier
    from voxdecode.api.geometry import distances, fit_models
    from voxdecode.api.permutation import permutation_test
    from voxdecode.api.prediction import BrainClassifier, BrainRegressor
    from voxdecode.api.sweep import voxel_sweep

_MODULES = {
    "BrainClassifier": "api.prediction",
    "BrainRegressor": "api.prediction",
    "MultilabelDecoder": "api.estimators",
    "PatternClassifier": "api.estimators",
    "distances": "api.geometry",
    "fit_models": "api.geometry",
    "load_decoder": "across.decoders.saved",
    "permutation_test": "api.permutation",
    "voxel_sweep": "api.sweep",
}
__all__ = [
    "BrainClassifier",
    "BrainRegressor",
    "MultilabelDecoder",
    "PatternClassifier",
    "distances",
    "fit_models",
    "load_decoder",
    "permutation_test",
    "voxel_sweep",
]


def __getattr__(name: str) -> object:
    """Import on first use: every job imports this package, and none needs scikit-learn for it."""
    if name not in _MODULES:
        raise AttributeError(f"module 'voxdecode' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"voxdecode.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
