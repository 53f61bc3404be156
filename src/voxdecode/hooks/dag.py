"""Judge voxdecode's jobs by the records in their results, and keep them off other people's files.

Snakemake's own evidence, the times of files and its notes in `.snakemake`, does not move with a
folder. Any rule that runs one of voxdecode's scripts and writes within `results` is covered.
"""

import atexit
import math
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import snakemake.api  # the others import each other in a circle unless this comes first
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.jobs import Job
from snakemake.persistence import ParamsChange, PersistenceBase

from voxdecode.errors import InputError
from voxdecode.hooks.scripts import own_script
from voxdecode.runtime.fingerprints import absolute, code_fingerprint, value_fingerprint
from voxdecode.runtime.folder import Folders
from voxdecode.runtime.record import Record

FOLDERS = Folders()


def keep_records(results: str) -> None:
    """Call this while the Snakefile loads, once for each module's `results`."""
    FOLDERS.add(results)
    _install()


class RecordedDAG(DAG):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.started: dict[Job, tuple[list[str], dict[str, str]]] = {}  # paths and recipe
        atexit.register(self._close_records)

    async def update_needrun(self, create_inventory: bool = False) -> None:
        outdated: set[Job] = set()
        for job in (job for level in self.toposorted() for job in level if not self.finished(job)):
            follows = not outdated.isdisjoint(self.dependencies[job])
            if follows or self.reason(job) or (_record(job) and self._find_reason(job)):
                outdated.add(job)
        FOLDERS.digests.save()
        await super().update_needrun(create_inventory)
        for job in filter(_record, self.jobs):
            self.reason(job).no_metadata = False

    async def check_jobs(self) -> None:
        await super().check_jobs()
        self._guard(self.needrun_jobs(), inputs=True)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        if not only_temp:
            self._guard(self.jobs, inputs=True)
        await super().clean(only_temp, dryrun)

    def register_running(self, jobs: Any) -> None:
        starting = [] if self.workflow.dryrun else list(_recorded(jobs))
        if starting:
            with _explained():
                FOLDERS.lock()
            self._guard(job for job, _ in starting)  # hours may have passed since the first look
        for job, record in starting:
            self.started[job] = _paths(job), self._recipe(job, record)
            record.start(_paths(job))
        FOLDERS.digests.save()
        super().register_running(jobs)

    async def finish(self, job: Any, update_checkpoint_dependencies: bool = True) -> Any:
        for done, record in _recorded([job]):
            if done in self.started:
                record.end(*self.started.pop(done))
                if any(path.endswith("/summary.json") for path in done.output):
                    self._put_away_leftovers(record)
        return await super().finish(job, update_checkpoint_dependencies)

    def _close_records(self) -> None:
        """Whatever appears in the place of a failed job's outputs from now on is not ours."""
        with suppress(OSError):  # the disk is full
            for job, record in _recorded(self.started):
                record.end(self.started[job][0], recipe=None)

    def _put_away_leftovers(self, record: Record) -> None:
        """Beside a new report, a result of earlier settings would pass for a new one."""
        current = [path for job in self.jobs if _record(job) is record for path in _paths(job)]
        if leftovers := record.leftovers(current):
            read = {Path(path).resolve() for path in self._users_inputs()}
            record.put_away(path for path in leftovers if Path(path).resolve() not in read)

    def _find_reason(self, job: Job) -> bool:
        """Give Snakemake the reason to run a job again, if there is one."""
        if any(file.flags.get("checkpoint_target") for file in job.input):
            return False  # Snakemake asks again once the job's inputs are known
        reason, record = self.reason(job), _record(job)
        assert record
        entry = record.entry(map(absolute, job.output))
        read = {f for other, files in self.depending[job].items() if _record(other) for f in files}
        present = filter(os.path.lexists, map(absolute, read))
        if not entry or not entry.recipe or not all(map(record.is_intact, present)):
            if any(map(os.path.lexists, job.output)):
                reason.params_changed = ParamsChange(only_old={"no record of these outputs"})
            else:
                reason.missing_output.update(job.output)
            return True
        old, new = entry.recipe, self._recipe(job, record)
        reason.code_changed = old["code"] != new["code"]
        reason.input_changed = old["inputs"] != new["inputs"]
        if old["settings"] != new["settings"]:
            reason.params_changed = ParamsChange({old["settings"]}, {new["settings"]})
        return bool(reason)

    def _recipe(self, job: Job, record: Record) -> dict[str, str]:
        identities: dict[str, Any] = {}
        for maker, files in self.dependencies[job].items():
            if theirs := _record(maker):
                entry = theirs.entry(map(absolute, maker.output))
                identities |= dict.fromkeys(files, entry and entry.token)
        identities |= FOLDERS.contents(str(file) for file in job.input if file not in identities)
        inputs = [(str(file), identities[file]) for file in job.input]
        return {
            "settings": value_fingerprint(list(job.params), record.folder),
            "code": code_fingerprint(own_script(job.rule.script)),
            "inputs": value_fingerprint(inputs, record.folder),
        }

    def _guard(self, jobs: Iterable[Job], inputs: bool = False) -> None:
        places = [(path, record) for job, record in _recorded(jobs) for path in _paths(job)]
        with _explained():
            FOLDERS.require_ours(places, self._users_inputs() if inputs else [])

    def _users_inputs(self) -> Iterator[str]:
        for job, _ in _recorded(self.jobs):
            made = set().union(*self.dependencies[job].values())
            yield from (str(file) for file in job.input if file not in made)


@cache
def _record(job: Job) -> Record | None:
    ours = job.rule.script and job.output and own_script(job.rule.script)
    return FOLDERS.record_of(job.output[0]) if ours else None


def _recorded(jobs: Iterable[Any]) -> Iterator[tuple[Job, Record]]:
    for job in jobs:
        for member in job if job.is_group() else [job]:
            if record := _record(member):
                yield member, record


def _paths(job: Job) -> list[str]:
    return [absolute(path) for path in (*job.output, *job.log)]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"voxdecode: {error}", file=sys.stderr)  # the scheduler would swallow an exit's text
        sys.exit(1)


@cache
def _install() -> None:
    """Use the DAG above, and silence Snakemake's own four reasons to rerun the jobs it covers."""
    mintime, older = Job.output_mintime.fget, Job.outputs_older_than_script_or_notebook
    has_metadata, incomplete = PersistenceBase.has_metadata, PersistenceBase.incomplete

    async def output_mintime(job: Job) -> Any:
        return math.inf if _record(job) else await mintime(job)

    async def older_than_script(job: Job) -> Any:
        if not _record(job):
            async for output in older(job):
                yield output

    async def incomplete_outputs(persistence: Any, job: Job) -> Any:
        return [] if _record(job) else await incomplete(persistence, job)

    snakemake.workflow.DAG = RecordedDAG
    Job.output_mintime = property(output_mintime)
    Job.outputs_older_than_script_or_notebook = older_than_script
    PersistenceBase.incomplete = incomplete_outputs
    PersistenceBase.has_metadata = lambda self, job: not _record(job) and has_metadata(self, job)
