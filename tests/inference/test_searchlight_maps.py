from dataclasses import replace

import numpy as np
from scipy.stats import binom
from support.brains import brain, category_set

from voxdecode.inference.searchlight.maps import corrected_maps, mean_reader
from voxdecode.inference.within.scores import Scores
from voxdecode.within.relabel import relabellings
from voxdecode.within.searchlight.scoring import sphere_scores
from voxdecode.within.searchlight.stored import STEPS, StoredMap


def reader(scores):
    return lambda centres: scores[:, centres]


def test_batched_correction_equals_that_of_rois(monkeypatch):
    monkeypatch.setattr("voxdecode.inference.searchlight.maps.BATCH_VALUES", 700)
    rng = np.random.default_rng(0)
    scores = rng.binomial(rng.integers(5, 90, (30, 2, 1)), 0.3, (100, 30, 2, 3)) / 100
    scores[0] = scores[0, ..., :1] + np.linspace(0, 0.2, 30)[:, None, None]
    scores[:, 4] = 0.5
    test = corrected_maps([reader(scores[:, :, 0]), reader(scores[:, :, 1])], 30, 99)
    expected = Scores(scores[None, 0, ..., 0], scores[1:, None]).corrected_p()[0]
    np.testing.assert_array_equal(test.p_corrected, expected.T)
    assert test.p_corrected.min() == 0.01
    assert (test.p_corrected[:, 4] == 1).all()


def test_stored_chunks_and_blocks_read_back_in_any_order(tmp_path):
    scores = np.random.default_rng(0).integers(STEPS, size=(9, 3, 6), dtype=np.int16)
    scores[:, :, 0] = scores[:, :1, 0]
    chunks = []
    for number, chunk in enumerate(np.split(scores, [4, 4, 7])):
        chunks.append([str(tmp_path / f"{number}-{block}.npy") for block in range(3)])
        for path, block in zip(chunks[-1], np.split(chunk, [1, 4], axis=2), strict=True):
            np.save(path, block[:, :1] if block.shape[2] == 1 else block)
    centres = np.array([8, 0, 5, 3, 4])
    expected = np.moveaxis(scores[centres], 2, 0) / STEPS
    np.testing.assert_array_equal(StoredMap(chunks).read(centres), expected)


def test_the_group_map_holds_its_level_with_shared_orders_and_position_effects():
    studies, rejected, centres = 150, 0, np.arange(14)
    for study in range(1, studies + 1):
        readers = []
        for subject in range(3):
            patterns = brain(3 * study + subject, 0, (3, 3, 2), runs=4, length=3, orders=study)
            position = (patterns.samples.blocks % 4)[:, None] * np.cos(centres)
            found = category_set(replace(patterns, values=patterns.values + position))
            rows = np.vstack([found.labels, relabellings(found, study, range(39))[0]])
            readers.append(reader(sphere_scores(found, rows, centres, 3, "ridge").T[..., None]))
        test = corrected_maps([mean_reader(readers, [centres] * 3)], len(centres), 39)
        rejected += test.p_corrected.min() <= 0.05
    assert 0 < rejected <= binom.ppf(0.99, studies, 0.05)
