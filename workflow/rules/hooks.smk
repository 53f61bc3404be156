# What happens around the jobs: records, workers and the progress line.

from voxdecode.hooks.dag import keep_records
from voxdecode.hooks.scripts import keep_workers
from voxdecode.hooks.terminal import TERMINAL


def expected_seconds(job):
    name = job.wildcards.get("analysis")
    step = steps(name).get(job.rule.name) if name in PLAN.analyses else None
    return step.cpu / step.jobs if step and step.jobs else 0.5


keep_workers()
if workflow.is_main_process:
    keep_records(PLAN.results)
    NOTES = [f"{name}: {note}" for name, data in PLAN.surveys.items() for note in data.notes]
    TERMINAL.follow(workflow, expected_seconds, NOTES)


onstart:
    # Under a rate limit, each finished job wakes the scheduler every second for the rest of the
    # run. Snakemake's default limit, 100 jobs a second, is never reached.
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    if Path(PLAN.results, "index.html").exists():
        logger.info(f"voxdecode: open {PLAN.results}/index.html")
