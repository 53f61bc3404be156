import pandas as pd
import pytest
from support.mirror import write_manifest

from voxdecode.errors import InputError
from voxdecode.sources.haxby import fetch_subject
from voxdecode.tidy import read_tidy

RUN = "sub-{0}/func/sub-{0}_task-objectviewing_run-{1:02}_{2}"


@pytest.fixture
def manifest(shared, server, tmp_path):
    """Serve the real events, and each image's name in place of its voxels."""
    real = shared / "data" / "ds000105"
    for file in real.rglob("*.*"):
        server.files[f"/git/{file.relative_to(real)}"] = file.read_bytes()
    for image in read_tidy(real / "images.tsv").itertuples():
        server.files[f"/s3/{image.path}?versionId={image.s3_version_id}"] = image.path.encode()
        (tmp_path / "served" / image.path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "served" / image.path).write_text(image.path)
    return str(write_manifest(tmp_path / "served", tmp_path / "manifest.tsv"))


def test_a_subject_is_complete_and_nobody_else_is_fetched(
    server, archive, manifest, shared, tmp_path
):
    fetch_subject(archive(), tmp_path, "5", "openneuro", manifest)
    for ending in ("bold.nii.gz", "bold.json", "events.tsv"):
        assert len(list(tmp_path.glob(f"sub-5/func/*_{ending}"))) == 11
    assert len(server.requests) == 11 + 11 + 1 + 1
    events = RUN.format(5, 11, "events.tsv")
    assert (tmp_path / events).read_bytes() == (shared / "data" / "ds000105" / events).read_bytes()


def test_the_pymvpa_variant_has_pymvpas_events(archive, manifest, shared, tmp_path):
    fetch_subject(archive(), tmp_path, "1", "pymvpa", manifest)
    for events in (RUN.format(1, run, "events.tsv") for run in range(1, 13)):
        expected = read_tidy(shared / "data" / "haxby-slice" / events)
        pd.testing.assert_frame_equal(read_tidy(tmp_path / events), expected)


@pytest.mark.parametrize("variant", ["openneuro", "pymvpa"])
def test_only_the_pymvpa_variant_lacks_subject_6s_t1(archive, manifest, tmp_path, variant):
    fetch_subject(archive(), tmp_path, "6", variant, manifest)
    assert (tmp_path / "sub-6/anat/sub-6_T1w.nii.gz").exists() == (variant == "openneuro")


def test_without_a_manifest_other_images_are_refused_even_from_the_cache(
    archive, manifest, tmp_path
):
    fetch_subject(archive(), tmp_path, "1", "pymvpa", manifest)
    with pytest.raises(InputError, match="where 312883ada9d4f8dbae271661b01915d4 is expected"):
        fetch_subject(archive(), tmp_path, "1", "pymvpa")


def test_a_rerun_fetches_only_what_failed(server, archive, manifest, tmp_path):
    last = next(path for path in server.files if RUN.format(2, 12, "bold") in path)
    server.faults[last] = [404]
    with pytest.raises(InputError, match="404"):
        fetch_subject(archive(), tmp_path, "2", "pymvpa", manifest)
    server.requests.clear()
    fetch_subject(archive(), tmp_path, "2", "pymvpa", manifest)
    assert server.requests == [last]
