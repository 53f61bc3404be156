import pytest
from support.archives import Server

from voxdecode.sources import haxby, neurovault
from voxdecode.sources.download import transfer
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.download.place import Place
from voxdecode.sources.openfmri import components


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every public address leads to this loopback server."""
    server = Server()
    monkeypatch.setattr(neurovault, "SERVER", server.url)
    monkeypatch.setattr(haxby, "IMAGES_URL", f"{server.url}/s3")
    monkeypatch.setattr(haxby, "SIDECARS_URL", f"{server.url}/git")
    monkeypatch.setattr(components, "LOADINGS_URL", f"{server.url}/loadings")
    monkeypatch.setattr(transfer, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(transfer, "LONGEST_WAIT", 0.01)
    yield server
    server.close()


@pytest.fixture
def archive(tmp_path):
    """Open a source, as a new job would."""

    def of(source="source", mirror=None, cache="cache"):
        return Archive(source, Place(str(tmp_path / cache), mirror and str(mirror)))

    return of
