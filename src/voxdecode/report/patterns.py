"""Say, for a methods section, how an analysis's patterns were made."""

from collections.abc import Iterator
from pathlib import Path

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.inputs.bold.events import BLOCK_GAP
from voxdecode.patterns.estimates import RECIPE_KEYS, Recipe
from voxdecode.patterns.noise import TOLERATED
from voxdecode.words import listing


def patterns_methods(analysis: WithinAnalysis, unit: str = "voxels") -> str:
    """Cover the steps from the images, after any preprocessing, to the patterns."""
    one = "vertex" if unit == "vertices" else unit.removesuffix("s")
    recipe = Recipe(**{key: getattr(analysis, key) for key in RECIPE_KEYS})
    if analysis.betas:
        centred = "centred within each run, test runs included, and not"
        sentences = [
            f"Patterns were the supplied estimates of the decoded conditions. Each {one} was "
            f"{centred if recipe.center_betas else 'neither centred nor'} scaled. Empty maps were "
            "left out."
        ]
    else:
        sentences = [*_origin(analysis), *_cleaning(recipe), _estimation(recipe, one)]
    if analysis.betas or recipe.patterns != "volumes":
        source = "residuals" if analysis.betas else "design"
        sentences.append(
            f"If the {source} showed that a subject's conditions differed in noise by over "
            f"{TOLERATED - 1:.0%}, each run's betas were rescaled about their mean to equal noise."
        )
    if analysis.exclude_runs:
        sentences.append(f"Excluded beforehand: {', '.join(analysis.exclude_runs)}.")
    sentences.append(
        f"Any run with fewer than two conditions was excluded. {unit.capitalize()} were used if "
        "they were finite "
        f"and varied in every run{'' if analysis.betas else ', within any brain masks'}."
    )
    return " ".join(sentences)


def _origin(analysis: WithinAnalysis) -> Iterator[str]:
    if analysis.derivatives:
        space = f", in {analysis.space} space" if analysis.space else ""
        yield f"The preprocessed runs came from '{Path(analysis.derivatives).name}'{space}."
    elif not analysis.preprocess:
        yield "The runs were used as given, with no further realignment or normalisation."


def _cleaning(recipe: Recipe) -> Iterator[str]:
    removed = ["a linear trend"]
    if recipe.cutoff:
        removed.append(f"cosine drifts with periods of {1 / recipe.cutoff:.0f} s or more")
    if recipe.confounds:
        removed.append(f"the confounds {', '.join(recipe.confounds)}")
    yield f"From each run we removed {listing(removed)}."
    if recipe.censor_fd:
        yield (
            f"Volumes with a framewise displacement above {recipe.censor_fd:g} mm, and any marked "
            "as before the steady state, were censored and took no part in any fit. Runs with "
            f"more than {recipe.max_censored:.0%} censored were excluded."
        )
    else:
        yield "Any volumes marked as before the steady state were censored, and none for motion."


def _estimation(recipe: Recipe, one: str) -> str:
    model = (
        "by ordinary least squares with SPM's canonical response, with one regressor for "
        "each condition that was not decoded"
    )
    if recipe.patterns == "trial-betas":
        return (
            f"One beta per trial was estimated {model}. Each trial had its own model, in which "
            "all other trials shared one regressor (least squares separate; Mumford et al., 2012). "
            "Trials that lost half of their response to censoring or to the end of the run were "
            f"dropped. Each {one}'s betas were z-scored within each run."
        )
    if recipe.patterns == "run-betas":
        return (
            f"One beta per condition and run was estimated from the z-scored time series {model}. "
            f"Each {one}'s betas were centred within each run."
        )
    steps = [f"Events of one condition less than {BLOCK_GAP:g} s apart formed a block."]
    if recipe.delay:
        steps.append(f"Blocks were shifted by {recipe.delay:g} s for the haemodynamic delay.")
    dropped = f", less the first {recipe.drop_volumes} of each" if recipe.drop_volumes else ""
    return " ".join(
        [*steps, f"Patterns were the blocks' volumes{dropped}, z-scored per {one} within each run."]
    )
