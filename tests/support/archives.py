"""Stand-ins for the public archives: a loopback server with faults, and NeuroVault's shapes."""

import gzip
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import joblib
import nibabel as nib
import numpy as np

COARSE = (15, 17, 13)


class Server(ThreadingHTTPServer):
    """Serves `files` and `collections`. `faults[path]` lists what its next requests meet."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.collections, self.requests = {}, {}, []
        self.faults, self.closing = defaultdict(list), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def add_image(self, collection, content, **fields):
        images = self.collections.setdefault(f"/api/collections/{collection}/images/", [])
        images.append(image_entry(self.url, collection, 1000 + len(images), content) | fields)
        self.files[urlsplit(images[-1]["file"]).path] = content
        return images[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        body = self._page(fault) or self.server.files.get(self.path)
        if fault == "hang up":
            return
        if isinstance(fault, int) or body is None:
            self.send_response(fault or 404)
            self.send_header("Retry-After", "7" if fault == 429 else "")
            return self.end_headers()
        body = {"corrupt": bytes(len(body)), "html": b"<html>Log in</html>"}.get(fault, body)
        self.send_response(200)
        if fault != "cut unannounced":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        is_cut = fault in ("cut", "cut unannounced", "stall")
        self.wfile.write(body[: len(body) // 2] if is_cut else body)
        if fault == "stall":
            self.server.closing.wait()

    def _page(self, fault):
        url = urlsplit(self.path)
        if (images := self.server.collections.get(url.path)) is None:
            return None
        limit, offset = (int(parse_qs(url.query)[key][0]) for key in ("limit", "offset"))
        start = offset - (fault == "shifted")
        results = [] if fault == "empty page" else images[start : start + limit]
        following = f"{self.server.url}{url.path}?limit={limit}&offset={offset + limit}"
        page = {"count": len(images), "next": following if offset + limit < len(images) else None}
        return json.dumps(page | {"previous": None, "results": results}).encode()

    def log_message(self, *_):
        pass


def image_entry(host, collection, number, content):
    return {
        "id": number,
        "name": f"map {number}",
        "file": f"{host}/media/images/{collection}/map%20{number}.nii.gz",
        "file_size": len(content),
        "map_type": "Z map",
        "image_type": "statistic_map",
        "is_thresholded": False,
        "not_mni": False,
        "contrast_definition": None,
    }


def collection_1952(shared, study):
    """Yield the loadings and the NeuroVault fields of each of a study's maps."""
    loadings, maps = joblib.load(shared / "data" / "cogspaces" / f"data_{study}.pt")
    maps["task"] = 1 + maps.groupby(["subject", "contrast"]).cumcount()
    for values, row in zip(loadings, maps.itertuples(), strict=True):
        task = f"task{row.task:03}_{row.contrast}"
        yield values, {"study": study, "task": task, "name": f"{task}_sub{row.subject:03}"}


def map_bytes(values, shape=COARSE):
    """A gzipped NIfTI file of a map that spans the MNI brain."""
    affine = nib.affines.from_matvec(np.diag(np.divide((159, 189, 138), shape)), (-78, -112, -50))
    volume = np.broadcast_to(np.float32(values), shape)
    return gzip.compress(nib.Nifti1Image(volume, affine).to_bytes(), 1)
