"""What a saved decoder gives away by default, and how it treats maps with gaps."""

import numpy as np
import pandas as pd
import pytest
from support.designs import design_of
from support.label_sets import labelled_maps

from voxdecode import MultilabelDecoder, load_decoder
from voxdecode.across.decoders.final import final_decoder
from voxdecode.across.decoders.privacy import shareable_labels
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.data.features import Features
from voxdecode.errors import InputError

DEFAULTS = MultilabelAnalysis.given({"save_individual_data": False, "simulated": False})


def saved(folder, model, maps, truth, subjects):
    design = design_of(pd.DataFrame({"subject": subjects}), pd.DataFrame(truth))
    predictor = MultilabelDecoder(model).fit(maps, truth, subjects).predictor_
    space = Features.numbered(maps.shape[1])
    final_decoder(model, predictor, maps, design, space, DEFAULTS).save(folder / "decoder.npz")
    return folder / "decoder.npz"


@pytest.mark.parametrize("model", ["ridge", "joint"])
def test_no_array_resembles_a_participants_map(tmp_path, model):
    maps, truth, _, subjects = labelled_maps(n=60, features=500, signal=0.1)
    truth = np.column_stack([truth, np.arange(60) == 7])
    path = saved(tmp_path, model, maps, truth, subjects)
    rows = np.vstack([np.load(path)["weights"], np.load(path)["mean"]])
    assert "maps" not in np.load(path) and load_decoder(path).labels.tolist() == list("01234")
    assert np.abs(np.corrcoef(maps, rows)[:60, 60:]).max() < 0.6


def test_labels_that_single_out_one_person_are_withheld():
    people = np.arange(40) // 2
    common = people < 10
    truth = np.column_stack([common, people < 9, people % 2, people < 2, people > 0]) > 0
    assert shareable_labels(truth, people).tolist() == [True, False, True, False, False]
    assert not shareable_labels(truth, np.zeros(40)).any()


def test_a_joint_decoder_that_was_not_saved_says_why(tmp_path):
    with pytest.raises(InputError, match="save_individual_data"):
        load_decoder(tmp_path / "joint.npz")


def test_a_gap_speaks_for_no_label(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.arange(80)[:, None] % 2 == [0, 1]
    maps = 3 + rng.standard_normal((80, 100))
    maps[:, :20] += truth[:, :1]  # where the label is stronger, so that zeros would deny it
    maps[:, 80:] -= truth[:, :1]
    decoder = load_decoder(saved(tmp_path, "ridge", maps, truth, np.arange(80)))
    maps[:, :20] = np.nan
    scores = decoder.scores(maps)
    assert ((scores > 0) == truth).mean() > 0.9 and abs(scores.mean()) < 0.1
    assert ((decoder.scores(np.nan_to_num(maps)) > 0) == truth).mean() < 0.6
