# Look-ups for multilabel.smk.

from voxdecode.across.folds import FOLDS
from voxdecode.costs.multilabel import model_batches

MULTILABEL_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in "samples folds predictions scores null label_scores baselines comparisons splits tests".split()
}
CROSS_VALIDATION_INPUTS = {
    "gram": gram_file,
    "features": FEATURE_FILES["features"],
    "used": FEATURE_FILES["used"],
    "design": "<results>/{analysis}/work/design.npz",
    "folds": "<results>/{analysis}/work/folds/{split}.npy",
}


def multilabel_results(wildcards):
    given, folder, files = analysis(wildcards), f"<results>/{wildcards.analysis}", {}
    for split in given.splits:
        files[f"folds_{split}"] = f"{folder}/work/folds/{split}.npy"
        files[f"permutations_{split}"] = f"{folder}/permutations_{split}.npy"
        for model in given.models:
            files[f"fits_{split}_{model}"] = [
                f"{folder}/work/fits/{split}/{model}/{outer}.npz" for outer in range(FOLDS)
            ]
            files[f"null_{split}_{model}"] = [
                f"{folder}/null/{split}/{model}/{batch}.npy"
                for batch in model_batches(given, survey(wildcards), model)
            ]
    return files
