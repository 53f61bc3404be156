# voxdecode: decode fMRI, and find out whether the result is real.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/hooks.smk"


report: "workflow/report/workflow.rst"


pathvars:
    results=PLAN.results,


wildcard_constraints:
    analysis="[^/]+",
    batch=r"\d+-\d+|none",
    categories=r"[\w-]+",
    chunk=r"\d+of\d+",
    model="[a-z]+",
    outer=r"\d",
    part=r"atlas|rois\d+",
    split="[a-z]+",
    subject=r"[\w-]+",


rule all:
    default_target: True
    input:
        "<results>/index.html",
        expand("<results>/{analysis}/report.html", analysis=PLAN.analyses),


include: "workflow/rules/sources.smk"
include: "workflow/rules/maps.smk"
include: "workflow/rules/decoders.smk"
include: "workflow/rules/multilabel.smk"
include: "workflow/rules/prediction.smk"
include: "workflow/rules/patterns.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/within.smk"
include: "workflow/rules/distances_inputs.smk"
include: "workflow/rules/roi.smk"
include: "workflow/rules/searchlight.smk"
include: "workflow/rules/distances.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/calibration.smk"
