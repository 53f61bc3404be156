import pytest

from voxdecode.costs.steps import JOB_SECONDS, START_SECONDS, Step, batch_size, wall_seconds
from voxdecode.runtime.batches import batch_names


def test_more_cores_do_not_shorten_steps_that_wait_for_each_other():
    stages = [[Step("gram", "", 100)], [Step("null", "", 6000, jobs=100)], [Step("report", "", 40)]]
    alone = START_SECONDS + 6140 + 102 * JOB_SECONDS
    assert wall_seconds([stages], 1) == pytest.approx(alone)
    assert wall_seconds([stages], 1000) == pytest.approx(START_SECONDS + 100 + 60 + 40)
    assert wall_seconds([stages, stages], 1000) == wall_seconds([stages], 1000)


@pytest.mark.parametrize(("seconds", "size"), [(1e-4, 1000), (0.25, 200), (5, 10), (900, 1)])
def test_a_batch_takes_up_to_a_minute_and_outlives_a_longer_run(seconds, size):
    assert batch_size(seconds) == size
    pilot, full, more = (set(batch_names(total, size, pilot=100)) for total in (100, 1000, 5000))
    assert pilot < full < more
