import pickle

import joblib
import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from support.archives import collection_1952, map_bytes

from voxdecode.errors import InputError
from voxdecode.sources.openfmri.components import fetch_components
from voxdecode.sources.openfmri.maps import fetch_maps
from voxdecode.tidy import read_tidy

# Between them: repeated names, a missing task, a mean and a difference of conditions.
SUBJECTS = ["ds002_sub03", "ds007_sub09", "ds007_sub10", "ds051_sub01"]


@pytest.fixture
def expected(shared):
    folder = shared / "data" / "openfmri"
    return read_tidy(folder / "samples.tsv"), np.load(folder / "features.npy")


@pytest.fixture
def loadings(shared, server):
    for file in (shared / "data" / "cogspaces").iterdir():
        server.files[f"/loadings/{file.name}"] = file.read_bytes()


@pytest.fixture
def collection(shared, server):
    """Three studies of collection 1952, out of order. Each map holds its first loading."""
    maps = [m for study in ("ds002", "ds007", "ds051") for m in collection_1952(shared, study)]
    return [server.add_image(1952, map_bytes(row[0]), **fields) for row, fields in maps[::-1]]


def test_components_rebuild_the_feature_matrix_exactly(loadings, archive, shared, tmp_path):
    fetch_components(archive(), tmp_path, None)
    for name in ("features.npy", "samples.tsv", "labels.tsv"):
        assert (tmp_path / name).read_bytes() == (shared / "data" / "openfmri" / name).read_bytes()


def test_subjects_limit_the_download(loadings, server, archive, expected, tmp_path):
    fetch_components(archive(), tmp_path, SUBJECTS)
    samples, features = expected
    chosen = samples["subject"].isin(SUBJECTS)
    np.testing.assert_array_equal(np.load(tmp_path / "features.npy"), features[chosen])
    assert len(server.requests) == 3
    with pytest.raises(InputError, match="no subject 'ds002_sub3'"):
        fetch_components(archive(), tmp_path, ["ds002_sub3"])


def test_a_file_with_another_checksum_is_never_unpickled(archive, tmp_path, monkeypatch):
    mirrored = tmp_path / "mirror" / "source" / "data_ds001.pt"
    mirrored.parent.mkdir(parents=True)
    mirrored.write_bytes(pickle.dumps("something else"))
    monkeypatch.setattr(joblib, "load", lambda _: pytest.fail("unpickled"))
    with pytest.raises(InputError, match="sha256 checksum"):
        fetch_components(archive(mirror=tmp_path / "mirror"), tmp_path, None)


def test_voxel_maps_are_picked_and_combined_as_the_components_are(
    collection, server, archive, expected, tmp_path
):
    fetch_maps(archive(), tmp_path, SUBJECTS)
    samples, features = expected
    chosen, table = samples["subject"].isin(SUBJECTS), read_tidy(tmp_path / "samples.tsv")
    pd.testing.assert_frame_equal(table[samples.columns], samples[chosen].reset_index(drop=True))
    values = [nib.load(tmp_path / path).dataobj[7, 8, 6] for path in table["path"]]
    np.testing.assert_allclose(values, features[chosen, 0], rtol=1e-4)
    assert sum("/media/" in path for path in server.requests) == 4 + 2 + 3 + 16

    server.requests.clear()
    fetch_maps(archive(), tmp_path, SUBJECTS)
    assert server.requests == []


@pytest.mark.parametrize("change", [{"task": None}, {"is_thresholded": True}])
def test_a_missing_map_stops_the_download(collection, server, archive, tmp_path, change):
    next(i for i in collection if "Spanish_concrete_repeat" in i["task"]).update(change)
    with pytest.raises(InputError, match="ds051_task1_con18 has maps of 12 subjects where 13"):
        fetch_maps(archive(), tmp_path, SUBJECTS)
    assert not any("/media/" in path for path in server.requests)


def test_a_flagged_map_is_never_replaced_by_another_tasks(collection, archive, tmp_path):
    """Task 1's feedback map is not wanted, but comes before task 2's, which is."""
    names = {i["name"]: i for i in collection if i["study"] == "ds002"}
    names["task001_feedback_vs_baseline_sub003"]["is_thresholded"] = True
    fetch_maps(archive(), tmp_path, SUBJECTS)
    used = read_tidy(tmp_path / "samples.tsv").set_index("id")["neurovault_ids"]
    assert int(used["ds002_task2_con2_sub03"]) == names["task002_feedback_vs_baseline_sub003"]["id"]


def test_a_flagged_map_is_missed_under_its_own_task(collection, archive, tmp_path):
    flagged = next(i for i in collection if i["name"] == "task001_task_vs_baseline_sub003")
    flagged["not_mni"] = True
    with pytest.raises(InputError, match="ds002_task1_con1 has maps of 16 subjects where 17"):
        fetch_maps(archive(), tmp_path, SUBJECTS)
