# What happens around the jobs: the lock, the check on old results, and the progress line.

from voxdecode.runtime.folder import lacks_records, lock, mark_recorded
from voxdecode.runtime.progress import TimeLeft

if workflow.is_main_process:
    logger.addHandler(TimeLeft())
    if lacks_records(PLAN.results):
        logger.warning(
            f"voxdecode: this working folder has no record of how '{PLAN.results}' was made, "
            "so everything is recomputed."
        )
        workflow.dag_settings.forceall = True


onstart:
    try:
        lock(PLAN.results)
    except InputError as error:
        sys.exit(f"voxdecode: {error}")
    if not lacks_records(PLAN.results):
        mark_recorded(PLAN.results)


onsuccess:
    mark_recorded(PLAN.results)
    if Path(PLAN.results, "index.html").exists():
        logger.info(f"voxdecode: open {PLAN.results}/index.html")
