# Look-ups for prediction.smk.

from voxdecode.costs import prediction as prediction_costs

PREDICTING = only("classification", "regression")
COHORT = "<results>/{analysis}/work/cohort.npz"
PREDICTION_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in "scores predictions null sites folds".split()
}


def cohort_sources(wildcards):
    features = analysis(wildcards).features
    return [*map_files(wildcards), *files_of(features)]


def cohort_matrix(wildcards):
    """What `load_matrix` and `Cohort.load` read."""
    files = {"cohort": COHORT, "features": FEATURE_FILES["features"], "used": FEATURE_FILES["used"]}
    if needs_gram(analysis(wildcards), survey(wildcards)):
        files["gram"] = "<results>/{analysis}/work/gram.npy"
    return {key: path.format(analysis=wildcards.analysis) for key, path in files.items()}


def cohort_regions(wildcards):
    given = analysis(wildcards)
    members = f"<results>/{wildcards.analysis}/work/members.npz"
    return {"regions": members} if given.rois or given.atlas else {}


def cohort_settings(*keys):
    return lambda wildcards: {
        **settings("seed", *keys)(wildcards),
        "is_table": bool(analysis(wildcards).features),
    }


def prediction_results(wildcards):
    given, folder, files = analysis(wildcards), f"<results>/{wildcards.analysis}", {}
    for split in given.splits:
        for model in given.models:
            batches = prediction_costs.null_batches(given, survey(wildcards), split, model)
            files[f"observed_{split}_{model}"] = f"{folder}/work/observed/{split}/{model}.npz"
            files[f"null_{split}_{model}"] = [
                f"{folder}/null/{split}/{model}/{batch}.npy" for batch in batches
            ]
    return files


def prediction_decoders(wildcards):
    folder, models = f"<results>/{wildcards.analysis}", analysis(wildcards).models
    return expand([f"{folder}/decoders/{{model}}.npz", f"{folder}/maps/{{model}}"], model=models)
