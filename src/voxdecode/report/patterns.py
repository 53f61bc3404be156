"""How the patterns were made, in words, for the methods of ROI and searchlight reports."""

from typing import Any

from voxdecode.patterns.estimates import RECIPE_KEYS, Recipe
from voxdecode.report.page import listing

BETAS = {
    "trial-betas": "Each trial's response was estimated in a model of its own, and the estimates "
    "were z-scored within each run.",
    "run-betas": "Each condition's response was estimated once per run, and the estimates were "
    "centred within the run.",
}


def patterns_methods(given: dict[str, Any]) -> list[str]:
    """Return sentences on the steps from runs to patterns."""
    if given["betas"]:
        return ["The patterns were supplied as estimates, and were centred within each run."]
    recipe = Recipe(**{key: given[key] for key in RECIPE_KEYS})
    removed = [
        "a linear trend",
        *([f"drifts below {recipe.cutoff:.3g} Hz"] if recipe.cutoff else []),
        *([f"the confounds {', '.join(recipe.confounds)}"] if recipe.confounds else []),
    ]
    sentences = [f"From each run we removed {listing(removed)}."]
    if given["preprocess"]:
        sentences.insert(0, "Runs were realigned and normalised to MNI space at 3 mm, unsmoothed.")
    if recipe.censor_fd:
        sentences.append(
            f"Volumes with a framewise displacement above {recipe.censor_fd:g} mm were censored, "
            f"and runs that lost more than {recipe.max_censored:.0%} were excluded."
        )
    return [*sentences, BETAS.get(recipe.patterns or "") or _volumes(recipe)]


def _volumes(recipe: Recipe) -> str:
    shifted = f", shifted by {recipe.delay:g} s" if recipe.delay else ""
    dropped = f", less the first {recipe.drop_volumes} of each" if recipe.drop_volumes else ""
    return f"The patterns were the blocks' volumes{shifted}{dropped}, z-scored within each run."
