import shutil
from pathlib import Path

import pytest
from support.bids import write_bids
from support.extraction import Extraction


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return Path(write_bids(tmp_path_factory.mktemp("original")))


@pytest.fixture(scope="session")
def clean(original):
    """The patterns of `study` before a test alters it."""
    return Extraction(bids=original).patterns


@pytest.fixture
def study(original, tmp_path):
    """One subject's three block runs."""
    return shutil.copytree(original, tmp_path / "étude [1]")


@pytest.fixture
def file(study):
    """Name a run's file in `study`: `file(2, "events.tsv")`."""
    return lambda run, end: study / f"sub-01/func/sub-01_task-objects_run-{run:02}_{end}"
