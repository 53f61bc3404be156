# What happens around the jobs: the check on old results, the lock and the progress line.

from voxdecode.runtime.folder import claim, records_token, renew_if_foreign
from voxdecode.runtime.progress import TimeLeft

RECORDS = records_token(PLAN.results)

if workflow.is_main_process:
    logger.addHandler(TimeLeft())
    if renew_if_foreign(PLAN.results):
        logger.warning(
            f"voxdecode: this working folder has no record of how '{PLAN.results}' was made, "
            "so it is recomputed."
        )


onstart:
    # Under a rate limit, each finished job wakes the scheduler every second for the rest of the
    # run. Snakemake's default limit, 100 jobs a second, is never reached.
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    try:
        claim(PLAN.results)
    except InputError as error:
        sys.exit(f"voxdecode: {error}")


onsuccess:
    if Path(PLAN.results, "index.html").exists():
        logger.info(f"voxdecode: open {PLAN.results}/index.html")
