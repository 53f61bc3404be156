"""Find out, without running anything, whether a run would stop at files that are in its way."""

import shutil
import subprocess
import sys
from pathlib import Path

from voxdecode.commands.run import snakemake_arguments
from voxdecode.errors import InputError
from voxdecode.plan import Plan, input_files
from voxdecode.runtime.fingerprints import absolute
from voxdecode.runtime.folder import Folders


def require_free_way(plan: Plan, config: Path | None) -> None:
    """Only the rules know what a run writes, so a dry run decides, if there is any doubt."""
    if not _shares_its_folders(plan):
        return
    notes = Path(".snakemake")
    had_notes = notes.exists()
    dry_run = snakemake_arguments(["--dry-run", "--quiet", "all"], [str(config)] if config else [])
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *dry_run], capture_output=True, text=True
    )
    if not had_notes:
        shutil.rmtree(notes, ignore_errors=True)
    if done.returncode:
        raise InputError(done.stderr.rpartition("voxdecode: ")[2].strip())


def _shares_its_folders(plan: Plan) -> bool:
    """Whether the index or an analysis's folder holds anything of the user's."""
    folders = Folders()
    folders.add(plan.results)
    places = [absolute(analysis.folder) for analysis in plan.analyses.values()]
    inputs = (
        Path(path).resolve()
        for name, analysis in plan.analyses.items()
        for path in input_files(analysis, plan.surveys[name])
        if not (analysis.source and path.startswith(f"{analysis.folder}/data/"))
    )
    existing = {Path(place).resolve() for place in places if Path(place).exists()}
    if existing and any(not existing.isdisjoint(path.parents) for path in inputs):
        return True
    index = absolute(f"{plan.results}/index.html")
    outputs = {index: index} | {place: f"{place}/report.html" for place in places}
    records = {place: folders.record_of(output) for place, output in outputs.items()}
    return any(record and any(record.strangers(place)) for place, record in records.items())
