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
    try:
        claim(PLAN.results)
    except InputError as error:
        sys.exit(f"voxdecode: {error}")


onsuccess:
    if Path(PLAN.results, "index.html").exists():
        logger.info(f"voxdecode: open {PLAN.results}/index.html")
