"""Stand-ins for the public archives: a loopback server with faults, and NeuroVault's shapes."""

import gzip
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import nibabel as nib
import numpy as np

MNI_12MM = nib.affines.from_matvec(12.0 * np.eye(3), (-84, -114, -66))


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
        """Add an image with the fields that NeuroVault's API gives."""
        images = self.collections.setdefault(f"/api/collections/{collection}/images/", [])
        number = 1000 + len(images)
        path = f"/media/images/{collection}/map%20{number}.nii.gz"
        self.files[path] = content
        image = {"id": number, "name": f"map {number}", "file": self.url + path}
        image |= {"file_size": len(content), "map_type": "Z map", "image_type": "statistic_map"}
        image |= {"is_thresholded": False, "not_mni": False, "contrast_definition": None}
        images.append(image | fields)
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


def map_bytes(values):
    """A gzipped NIfTI file of a coarse map in MNI space."""
    volume = np.broadcast_to(np.float32(values), (15, 17, 13))
    return gzip.compress(nib.Nifti1Image(volume, MNI_12MM).to_bytes(), 1)
