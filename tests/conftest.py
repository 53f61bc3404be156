import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the real data in ../shared/data")
    return folder


@pytest.fixture(scope="session", params=["simulated", "real"])
def haxby_slice(request, tmp_path_factory):
    """A BIDS folder of one subject with Haxby's design, and masks `left` and `right`."""
    if request.param == "real":
        return request.getfixturevalue("shared") / "data/haxby-slice"
    from benchmarks.baselines.simulate import write_slice

    return write_slice(tmp_path_factory.mktemp("slice"))
