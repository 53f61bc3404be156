import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from voxdecode.errors import InputError
from voxdecode.sources.download import transfer
from voxdecode.sources.download.archive import Remote

CONTENT = bytes(range(256)) * 400
FAULTS = [429, 500, 503, "hang up", "cut", "cut unannounced", "corrupt", "html", "stall"]


@pytest.fixture
def pinned(server):
    server.files["/a"] = CONTENT
    return Remote("sub/a.bin", f"{server.url}/a", f"md5:{hashlib.md5(CONTENT).hexdigest()}")


@pytest.fixture
def unpinned(pinned):
    return Remote(pinned.path, pinned.url, size=len(CONTENT))


@pytest.fixture
def short_stalls(monkeypatch):
    monkeypatch.setattr(transfer, "STALL_TIMEOUT", 0.3)


def cached_files(tmp_path):
    files = (tmp_path / "cache").rglob("*.*")
    return sorted(file.name for file in files if file.suffix != ".lock")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(server, archive, pinned, fault, short_stalls):
    server.faults["/a"] = [fault]
    assert archive().read(pinned) == CONTENT
    assert len(server.requests) >= 2


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_leaves_no_file(server, archive, pinned, fault, tmp_path, short_stalls):
    server.faults["/a"] = [fault] * 99
    with pytest.raises(InputError, match="/a, tried 6 times"):
        archive().read(pinned)
    assert cached_files(tmp_path) == []


def test_waits_double_and_follow_retry_after(server, archive, pinned, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    monkeypatch.setattr(transfer, "FIRST_WAIT", 1)
    monkeypatch.setattr(transfer, "LONGEST_WAIT", 120)
    server.faults["/a"] = [500, 429, 500, 500]
    archive().read(pinned)
    assert waits == [1, 7, 4, 8]


def test_a_missing_file_is_not_retried(server, archive):
    with pytest.raises(InputError, match="answers 404"):
        archive().read(Remote("b.bin", f"{server.url}/b"))
    assert server.requests == ["/b"]


def test_without_a_network_the_first_failure_says_what_to_do(server, archive, pinned, capsys):
    server.close()
    with pytest.raises(InputError, match=r"cannot be reached.*'mirror'"):
        archive().read(pinned)
    assert "Trying again" not in capsys.readouterr().out


def test_a_connection_lost_midway_is_waited_for(server, archive, pinned):
    source = archive()
    source.read(pinned)
    server.close()
    with pytest.raises(InputError, match="tried 6 times"):
        source.read(Remote("b.bin", f"{server.url}/b"))


@pytest.mark.parametrize("kind", ["pinned", "unpinned"])
def test_only_missing_or_damaged_files_are_fetched_again(server, archive, request, kind):
    remote = request.getfixturevalue(kind)
    assert archive().read(remote) == archive().read(remote) == CONTENT
    assert len(server.requests) == 1
    (archive().folder / remote.path).write_bytes(CONTENT[::-1])
    assert archive().read(remote) == CONTENT
    assert len(server.requests) == 2


def test_a_file_that_differs_from_its_first_download_is_refused(server, archive, unpinned):
    archive().read(unpinned)
    (archive().folder / unpinned.path).unlink()
    server.files["/a"] = CONTENT[::-1]
    with pytest.raises(InputError, match=r"delete .*a\.bin\.sha256"):
        archive().read(unpinned)


def test_an_unpinned_file_of_the_wrong_size_is_never_recorded(server, archive, unpinned, tmp_path):
    server.faults["/a"] = ["cut unannounced"] * 99
    with pytest.raises(InputError, match="51,200 bytes where 102,400"):
        archive().read(unpinned)
    assert cached_files(tmp_path) == []


@pytest.mark.parametrize("kind", ["pinned", "unpinned"])
def test_a_cache_serves_as_a_mirror_and_is_verified(server, archive, request, kind, tmp_path):
    remote, mirror = request.getfixturevalue(kind), tmp_path / "cache"
    archive().read(remote)
    assert archive(mirror=mirror, cache="second").read(remote) == CONTENT
    (archive().folder / remote.path).write_bytes(CONTENT[::-1])
    with pytest.raises(InputError, match="checksum"):
        archive(mirror=mirror, cache="third").read(remote)
    assert len(server.requests) == 1


def test_a_mirror_may_be_a_url_and_replaces_the_public_server(server, archive, pinned, unpinned):
    server.files["/mirror/source/sub/a.bin"] = CONTENT
    assert archive(mirror=f"{server.url}/mirror/").read(unpinned) == CONTENT
    with pytest.raises(InputError, match=r"nowhere/source/sub/a\.bin"):
        archive(mirror=f"{server.url}/nowhere", cache="second").read(pinned)
    assert "/a" not in server.requests


def test_jobs_that_want_one_file_download_it_once(server, archive, unpinned):
    server.faults["/a"] = [500, "cut"]
    with ThreadPoolExecutor(6) as jobs:
        assert set(jobs.map(lambda _: archive().read(unpinned), range(6))) == {CONTENT}
    assert len(server.requests) == 3


def test_an_unusable_cache_is_named(archive, pinned, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match="Set 'cache'"):
        archive().read(pinned)
