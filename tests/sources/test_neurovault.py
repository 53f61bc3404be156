import shutil

import numpy as np
import pytest
from support.archives import map_bytes
from support.workflow import jobs_run, run_workflow

from voxdecode.errors import InputError
from voxdecode.plan import make_plan
from voxdecode.sources import neurovault
from voxdecode.sources.collection import fetch_collection
from voxdecode.sources.download import transfer
from voxdecode.sources.neurovault import list_images
from voxdecode.tidy import read_tidy

PAGES = [f"/api/collections/7/images/?limit=5&offset={offset}" for offset in (0, 5, 10)]
LABELS = "contrast\tlabels\nfaces\tVision\nTones\tAudition\nfilms\tVision;Audition\n"


@pytest.fixture
def images(server, monkeypatch):
    """Four subjects' maps of three contrasts."""
    monkeypatch.setattr(neurovault, "PAGE_SIZE", 5)
    rng = np.random.default_rng(0)
    return [
        server.add_image(
            7, map_bytes(rng.normal(size=(15, 17, 13))), contrast_definition=name, subject_id=n
        )
        for name in ("faces", "tones", "films")
        for n in range(4)
    ]


@pytest.fixture
def analysis(tmp_path):
    (tmp_path / "labels.tsv").write_text(LABELS)
    keys = {"name": "a", "kind": "multilabel", "source": "neurovault", "collection": 7}
    return keys | {"labels": str(tmp_path / "labels.tsv")}


@pytest.fixture
def fetch(archive, analysis, tmp_path):
    def samples(**keys):
        planned = make_plan({"analyses": [analysis | keys]}).analyses["a"]
        fetch_collection(archive("neurovault/7"), tmp_path, planned, tmp_path / "collection.tsv")
        return read_tidy(tmp_path / "samples.tsv")

    return samples


@pytest.mark.parametrize("fault", [None, 429, 500, "cut", "html", "empty page"])
def test_every_page_is_listed(server, archive, images, fault):
    server.faults[PAGES[1]] = [fault]
    assert list_images(archive(), 7, refresh=False) == images
    assert sorted(set(server.requests)) == sorted(PAGES)


@pytest.mark.parametrize(
    ("page", "fault", "cause"),
    [(0, "stall", "stalled"), (2, "empty page", "page is empty"), (1, "shifted", "changed")],
)
def test_an_incomplete_list_is_refused(server, archive, images, monkeypatch, page, fault, cause):
    monkeypatch.setattr(transfer, "STALL_TIMEOUT", 0.3)
    server.faults[PAGES[page]] = [fault] * 99
    with pytest.raises(InputError, match=cause):
        list_images(archive(), 7, refresh=False)
    assert not (archive().folder / "images.json").exists()


def test_an_unknown_or_empty_collection_is_named(server, archive):
    with pytest.raises(InputError, match="no public collection 8"):
        list_images(archive(), 8, refresh=True)
    server.collections["/api/collections/8/images/"] = []
    with pytest.raises(InputError, match="collection 8 has no images"):
        list_images(archive(), 8, refresh=True)


def test_new_images_are_seen_and_the_cache_serves_offline(server, images, fetch):
    assert len(fetch()) == 12
    server.add_image(7, map_bytes(1), contrast_definition="faces", subject_id=9)
    assert len(fetch()) == 13
    server.close()
    assert len(fetch()) == 13


def test_only_labelled_whole_maps_are_downloaded(server, images, fetch, tmp_path):
    for fields in ({"is_thresholded": True}, {"not_mni": True}, {"map_type": "ROI/mask"}):
        server.add_image(7, b"unwanted", contrast_definition="faces", **fields)
    server.add_image(7, b"unwanted", name="=1+1")
    samples = fetch(subjects=["0", "1", "2"])
    assert list(samples["subject"]) == ["0", "1", "2"] * 3
    assert sum("/media/" in path for path in server.requests) == 9
    overview = read_tidy(tmp_path / "collection.tsv")
    assert overview["left_out"].nunique() == overview["left_out"].count() == 4
    assert overview["name"].iloc[-1] == " =1+1"


def test_the_servers_names_choose_no_path(server, archive, images, fetch):
    server.files["/outside.nii.gz"] = map_bytes(1)
    images[0] |= {"name": "../../name", "file": f"{server.url}/media/../outside.nii.gz"}
    images[0]["file_size"] = None
    assert fetch()["path"][0] == "maps/1000.nii.gz"
    assert (archive("neurovault/7").folder / "1000.nii.gz").is_file()
    images[0]["id"] = "../1000"
    with pytest.raises(InputError, match="not a page of NeuroVault images"):
        list_images(archive(), 7, refresh=True)


@pytest.mark.parametrize(
    ("rows", "change", "cause"),
    [
        (slice(4), {"contrast_definition": "facces"}, "line 2: no image .* 'facces'"),
        (slice(4), {"is_thresholded": True}, "'faces' has no usable image, as it is thresholded"),
        (slice(4), {"target_template_image": "NMT"}, "as it is not in MNI space"),
        (slice(4), {"target_template_image": "Dorr2008"}, "as it is not in MNI space"),
        (slice(4), {"map_type": "variance"}, "as it is a map of variances"),
        (slice(1), {"map_type": "T map"}, "several types of map"),
        (slice(1), {"subject_id": None}, "'subject' is empty.*edited copy"),
        (slice(12), {"subject_id": None}, "the split 'subject' cannot run"),
    ],
)
def test_doubts_are_raised_before_any_download(server, images, fetch, rows, change, cause):
    for image in images[rows]:
        image.update(change)
    with pytest.raises(InputError, match=cause):
        fetch(splits=["subject"])
    assert not any("/media/" in path for path in server.requests)


def test_a_samples_table_overrides_the_collections_metadata(images, fetch, tmp_path):
    table = tmp_path / "mine.csv"
    rows = [f"{1000 + i},{('faces', 'tones')[i % 2]},0{i // 2}" for i in range(6)]
    table.write_text("\n".join(["id,contrast,subject", *rows]))
    assert list(fetch(samples=str(table))["subject"]) == ["00", "00", "01", "01", "02", "02"]
    table.write_text(table.read_text() + "\n99,faces,03")
    with pytest.raises(InputError, match="line 8: there is no image '99'"):
        fetch(samples=str(table))


def test_a_copy_of_the_overview_serves_as_samples_but_the_original_does_not(
    images, fetch, tmp_path
):
    expected = fetch()
    copy = shutil.copy(tmp_path / "collection.tsv", tmp_path / "copy.tsv")
    assert fetch(samples=str(copy)).equals(expected)
    with pytest.raises(InputError, match="written anew"):
        fetch(samples="results/a/collection.tsv")


def test_the_workflow_reads_a_mirror_and_moving_it_reruns_nothing(
    images, fetch, analysis, tmp_path
):
    fetch()
    target, places = (
        "results/a/work/gram.npy",
        {"cache": "second", "mirror": str(tmp_path / "cache")},
    )
    run_workflow(tmp_path / "project", [analysis], target, **places)
    assert np.load(tmp_path / "project" / target).shape == (12, 12)
    again = run_workflow(tmp_path / "project", [analysis], target, cache="third", mirror="moved")
    assert not jobs_run(again)
