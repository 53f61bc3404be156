# Look-ups for multilabel.smk.

from voxdecode.across.folds import FOLDS

MULTILABEL_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in "samples folds predictions scores null label_scores baselines comparisons splits tests".split()
}
CROSS_VALIDATION_INPUTS = {
    "gram": "<results>/{analysis}/work/gram.npy",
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
                for batch in batch_names(given.permutations)
            ]
    return files


def fitting_megabytes(data):
    """A dozen copies of the Gram matrix, and the solvers' state for a block of labellings."""
    return 1e-4 * data.n_samples**2 + 0.03 * data.n_samples * data.n_labels


def fitting_minutes(data):
    """A generous bound for one outer fold of ten labellings."""
    return data.n_labels * (data.n_samples / 500) ** 2.5 / 100
