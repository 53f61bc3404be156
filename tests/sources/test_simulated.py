"""The planted truth is in the files, by simple statistics that share no code with the decoders."""

import nibabel as nib
import numpy as np
from scipy.signal import detrend
from scipy.stats import friedmanchisquare

from voxdecode.sources.simulated import planted
from voxdecode.sources.simulated.maps import simulate_maps
from voxdecode.sources.simulated.runs import simulate_runs
from voxdecode.tidy import read_tidy


def test_each_process_peaks_in_its_blob_and_occurs_in_several_studies(tmp_path):
    simulate_maps(tmp_path, seed=0)
    samples = read_tidy(tmp_path / "samples.tsv").merge(read_tidy(tmp_path / "labels.tsv"))
    images = [nib.load(tmp_path / path) for path in samples["path"]]
    maps = np.array([image.get_fdata() for image in images])
    truth = read_tidy(tmp_path / "truth.tsv")
    assert (len(maps), len(truth)) == (120, 6)
    for blob in truth.itertuples():
        has = samples["labels"].str.contains(blob.label).to_numpy()
        effect = maps[has].mean(axis=0) - maps[~has].mean(axis=0)
        peak = nib.affines.apply_affine(images[0].affine, np.argwhere(effect == effect.max())[0])
        assert np.linalg.norm(peak - (blob.x, blob.y, blob.z)) < blob.sigma
        assert samples["study"][has].nunique() >= 3


def test_conditions_differ_in_the_target_sphere_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(planted, "SUBJECTS", ["01"])
    simulate_runs(tmp_path, seed=0)
    blocks, orders = {name: [] for name in planted.CONDITIONS}, set()
    for file in sorted(tmp_path.glob("sub-01/func/*_bold.nii.gz")):
        image, events = nib.load(file), read_tidy(str(file).replace("bold.nii.gz", "events.tsv"))
        brain = image.get_fdata()[..., 0] > 0
        series = detrend(image.get_fdata()[brain])
        orders.add(tuple(events["trial_type"]))
        for block in events.itertuples():
            first = int(block.onset / planted.REPETITION_TIME) + 3
            blocks[block.trial_type].append(series[:, first : first + 7].mean(axis=1))
    # Detrending ties the blocks of a run together, so they are ranked within it.
    differs = friedmanchisquare(*blocks.values()).pvalue < 0.05
    positions = nib.affines.apply_affine(image.affine, np.argwhere(brain))
    target = np.linalg.norm(positions - planted.TARGET_CENTER, axis=1) <= planted.TARGET_RADIUS
    assert len(orders) == planted.N_RUNS
    assert differs[target].mean() > 3 * 0.05
    assert differs[~target].mean() < 0.08
