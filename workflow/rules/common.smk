# The plan of this run, and the look-ups that rules make in it.

import re
import sys
from functools import cache

from voxdecode.config.file import as_written
from voxdecode.costs.kinds import stages_of
from voxdecode.costs.steps import Step
from voxdecode.errors import InputError
from voxdecode.locations import WORKFLOW_ROOT, file_name
from voxdecode.plan import input_files
from voxdecode.runtime.batches import batch_names
from voxdecode.runtime.environment import lend_editable_install
from voxdecode.runtime.fingerprints import code_fingerprint
from voxdecode.runtime.shared_plan import share_plan, shared_plan
from voxdecode.sources import facts

try:
    config.update(as_written(config, workflow.configfiles))
    PLAN = share_plan(config) if workflow.is_main_process else shared_plan(config)
except InputError as error:
    sys.exit(f"voxdecode: {error}")

lend_editable_install()
ENVIRONMENT = str(WORKFLOW_ROOT / "envs" / "voxdecode.yaml")


def analysis(wildcards):
    return PLAN.analyses[wildcards.analysis]


def survey(wildcards):
    return PLAN.surveys[wildcards.analysis]


def setting(key):
    return lambda wildcards: getattr(analysis(wildcards), key)


def settings(*keys):
    """Rules name only the keys that they use, so that no other key reruns them."""
    return lambda wildcards: {key: getattr(analysis(wildcards), key) for key in keys}


def all_settings(wildcards):
    return vars(analysis(wildcards))


def named_files(*keys):
    """The files that these keys of an analysis name."""
    return lambda wildcards: [path for key in keys if (path := getattr(analysis(wildcards), key))]


def subject_label(wildcards):
    """The subject as the user wrote it; the wildcard is its form in file names."""
    return {file_name(label): label for label in survey(wildcards).subjects}[wildcards.subject]


def only(*kinds, **wanted):
    """A constraint on `analysis`, for rules whose outputs another kind or source also makes."""
    names = [
        re.escape(name)
        for name, settings in PLAN.analyses.items()
        if settings.kind in kinds and wanted.items() <= vars(settings).items()
    ]
    return "|".join(names) or "(?!)"


def fingerprints(*tables):
    """Tables in config/ count by their content, so that reinstalling reruns nothing."""
    return [code_fingerprint(table) for table in tables]


@cache
def steps(name):
    stages = stages_of(PLAN.analyses[name], PLAN.surveys[name])
    return {step.rule: step for stage in stages for step in stage}


def needs(rule):
    """A rule's resources, from the cost model and doubled on each retry. Unlisted rules are small."""

    def resource(key):
        def amount(wildcards, attempt):
            step = steps(wildcards.analysis).get(rule, Step(rule, "", 0))
            return getattr(step, key) * 2 ** (attempt - 1)

        return amount

    return {key: resource(key) for key in ("mem_mb", "runtime")}


def data_files(wildcards):
    return input_files(analysis(wildcards), survey(wildcards))


def report_outputs():
    """What `write_report` writes, for each kind of analysis."""
    return {
        "page": report(
            "<results>/{analysis}/report.html",
            caption="../report/page.rst",
            category="{analysis}",
            labels={"item": "full report"},
        ),
        "summary": "<results>/{analysis}/summary.json",
        "tables": directory("<results>/{analysis}/tables"),
        "figures": report(
            directory("<results>/{analysis}/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{analysis}",
            labels={"item": "{figure}"},
        ),
    }
