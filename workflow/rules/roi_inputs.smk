# Look-ups for roi.smk.

from dataclasses import replace

from voxdecode.costs.regions import ATLAS, matched_draws, parts_of, variant_names
from voxdecode.inputs.regions import mask_path

ROI_TABLES = {
    name: f"<results>/{{analysis}}/{name}.tsv"
    for name in (
        *("accuracy", "inference", "scores", "null", "controls", "prevalence", "audit", "curves"),
        *("slopes", "predictions", "confusion", "regions", "counts", "excluded_runs"),
    )
}
MEMBERS = "<results>/{analysis}/work/regions/{subject}/{part}.npz"


@cache
def roi_parts(name):
    return parts_of(PLAN.analyses[name], PLAN.surveys[name])


def roi_analyses(with_atlas):
    own = (n for n, a in PLAN.analyses.items() if a.kind == "roi" and bool(a.atlas) == with_atlas)
    return "|".join(map(re.escape, own)) or "(?!)"


def region_shapes(wildcards):
    """A region's role and stated space change none of its voxels."""
    names = roi_parts(wildcards.analysis)[wildcards.part].rois
    rois = (roi for roi in analysis(wildcards).rois if roi.name in names)
    return [replace(roi, role="target", space=None) for roi in rois]


def part_atlas(wildcards):
    return settings("atlas", "atlas_names")(wildcards) if wildcards.part == ATLAS else None


def region_files(wildcards):
    label = subject_label(wildcards)
    if wildcards.part == ATLAS:
        return atlas_files(wildcards, [label])
    return all_files(mask_path(roi, label) for roi in region_shapes(wildcards) if roi.mask)


def predicts(wildcards):
    """Each sample's prediction is kept for named ROIs only."""
    return wildcards.variant == "plain" and wildcards.part != ATLAS


def control_names(wildcards):
    return [roi.name for roi in analysis(wildcards).rois if roi.role == "control"]


def control_members(wildcards):
    controls, parts = set(control_names(wildcards)), roi_parts(wildcards.analysis)
    own = [name for name, part in parts.items() if controls.intersection(part.rois)]
    return expand(MEMBERS, analysis=wildcards.analysis, subject=wildcards.subject, part=own)


def part_files(wildcards, folder, rule, batches, variant="plain"):
    """The files of one rule's jobs, by subject. `batches` names those of a part."""
    ends = [
        "/".join([name, chunk, *filter(None, [batch])])
        for name, plain in roi_parts(wildcards.analysis).items()
        for part in [plain.under(variant)]
        for chunk in chunk_names(part.chunks(rule))
        for batch in batches(part)
    ]
    return subject_paths(
        wildcards, f"<results>/{{analysis}}/{folder}/{{subject}}/{{end}}.npz", end=ends
    )


def region_scores(wildcards, variant):
    batches = lambda part: relabelling_batches(wildcards, part.batch)
    return part_files(wildcards, f"null/{variant}", "roi_null", batches, variant)


def study_files(wildcards):
    facts = MEMBERS.replace(".npz", ".tsv")
    return {
        "patterns": subject_paths(wildcards, PATTERNS),
        "regions": subject_paths(wildcards, facts, part=list(roi_parts(wildcards.analysis))),
    }


def parcel_members(wildcards):
    return subject_paths(wildcards, MEMBERS, part=[ATLAS] if analysis(wildcards).atlas else [])


def roi_results(wildcards):
    given, controls = analysis(wildcards), set(control_names(wildcards))
    has_targets = lambda part: controls and (not part.rois or set(part.rois) - controls)
    return study_files(wildcards) | {
        "counts": subject_paths(wildcards, PATTERNS.replace(".npz", "_counts.tsv")),
        "excluded_runs": subject_paths(wildcards, PATTERNS.replace(".npz", "_excluded.tsv")),
        "parcels": parcel_members(wildcards),
        "model_maps": model_maps(wildcards),
        "scores": region_scores(wildcards, "plain"),
        "sweeps": part_files(
            wildcards, "work/sweeps", "roi_sweep", lambda _: batch_names(given.draws)
        ),
        "matched": part_files(
            wildcards, "work/matched", "roi_match", lambda part: [""] if has_targets(part) else []
        ),
        "audits": audit_files(wildcards),
    }


def variant_results(wildcards):
    names = variant_names(analysis(wildcards))
    return study_files(wildcards) | {name: region_scores(wildcards, name) for name in names}


def roi_report_files(wildcards):
    """What the report reads besides the plain analysis's tables."""
    given, folder = analysis(wildcards), f"<results>/{wildcards.analysis}"
    return [
        *subject_paths(wildcards, PATTERNS),
        *subject_paths(wildcards, MEMBERS, part=list(roi_parts(wildcards.analysis))),
        *([f"{folder}/maps"] if given.atlas else []),
        *([f"{folder}/variants.tsv"] if variant_names(given) else []),
    ]
