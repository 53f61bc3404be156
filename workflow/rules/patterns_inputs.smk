# Look-ups for patterns.smk.

from voxdecode.inputs.bold.bids import entities_of
from voxdecode.inputs.conditions import wanted_conditions
from voxdecode.inputs.spaces import stated_space


def subject_files(wildcards):
    return survey(wildcards).subjects[subject_label(wildcards)]


def subject_exclusions(wildcards):
    """Excluding another subject's run must not rerun this one."""
    label = subject_label(wildcards).removeprefix("sub-")
    names = analysis(wildcards).exclude_runs or []
    return [name for name in names if entities_of(name).get("sub", label) == label]


def run_settings(wildcards):
    keys = ("bids", "derivatives", "preprocess", "task", "sessions", "space", "resolution")
    return settings(*keys, "entities")(wildcards) | {"exclude_runs": subject_exclusions(wildcards)}


def pattern_inputs(wildcards):
    if analysis(wildcards).betas:
        return {"files": subject_files(wildcards)}
    listed = "<results>/{analysis}/work/runs/{subject}"
    preprocessed = "<results>/{analysis}/work/preprocessed/{subject}/runs.json"
    return {
        "files": subject_files(wildcards),
        "runs": preprocessed if analysis(wildcards).preprocess else f"{listed}.json",
        "excluded": f"{listed}.excluded.json",
    }
